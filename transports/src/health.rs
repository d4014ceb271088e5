//! Whether a server wants traffic.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// What `GET /healthz` answers. It starts ready, and clones share the state.
#[derive(Clone, Debug, Default)]
pub struct Health {
    unready: Arc<AtomicBool>,
}

impl Health {
    /// Whether load balancers should send calls here.
    pub fn is_ready(&self) -> bool {
        !self.unready.load(Ordering::Relaxed)
    }

    /// Changes the answer. Calls are served either way.
    pub fn set_ready(&self, ready: bool) {
        self.unready.store(!ready, Ordering::Relaxed);
    }
}
