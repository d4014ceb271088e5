//! The signals that ask a process to stop.

/// Ends when the process gets SIGTERM or Ctrl-C. It listens from when it is called.
///
/// # Panics
///
/// Outside a tokio runtime, or if the system refuses the handlers.
pub fn termination() -> impl Future<Output = ()> + Send + 'static {
    const ALLOWED: &str = "a process may handle its termination signals";
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};

        let mut terminate = signal(SignalKind::terminate()).expect(ALLOWED);
        let mut interrupt = signal(SignalKind::interrupt()).expect(ALLOWED);
        async move {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        }
    }
    #[cfg(not(unix))]
    async {
        tokio::signal::ctrl_c().await.expect(ALLOWED);
    }
}
