//! One server of a client, and whether it can be used now.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use farcall_transports::frames::Connection;
use farcall_transports::socket::Place;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};

use super::{Connector, backoff};
use crate::address::Address;
use crate::{Code, Error, ErrorDetails, Request, Response};

/// A server: an address, and perhaps which of the addresses of its name to dial.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Target {
    pub(super) address: Address,
    pub(super) resolved: Option<Place>,
}

impl From<Address> for Target {
    fn from(address: Address) -> Self {
        Self { address, resolved: None }
    }
}

pub(super) struct Member {
    pub(super) target: Target,
    way: Way,
    state: Mutex<State>,
    /// Calls in flight, counted only while there is a choice of members.
    pub(super) load: AtomicUsize,
}

enum Way {
    Frames(Place, Arc<Connector>),
    /// It opens connections as calls need them.
    #[cfg(feature = "http")]
    Http(crate::http::Client),
}

#[derive(Default)]
struct State {
    connection: Option<Connection>,
    /// When the connection was opened, until a call takes it. Only that is a success.
    unused_since: Option<Instant>,
    is_dialing: bool,
    failures: u32,
    /// Set from a failure until the next success.
    resting: Option<Rest>,
}

struct Rest {
    until: Instant,
    cause: Arc<ErrorDetails>,
}

/// What it takes to send one call to a member.
pub(super) enum Channel {
    Frames(Connection),
    /// With the member's count of failures when it was chosen.
    #[cfg(feature = "http")]
    Http(Arc<Member>, u32),
}

impl Member {
    pub(super) fn new(target: Target, connector: &Arc<Connector>) -> Result<Self, Error> {
        let address = &target.address;
        #[cfg(not(feature = "tls"))]
        if address.is_tls() {
            return Err(crate::address::needs_feature(address, "tls"));
        }
        let way = match address.is_http() {
            false => Way::Frames(address.place()?, Arc::clone(connector)),
            #[cfg(feature = "http")]
            true => {
                let client = connector.http_client(address)?;
                Way::Http(target.resolved.iter().cloned().fold(client, crate::http::Client::via))
            }
            #[cfg(not(feature = "http"))]
            true => return Err(crate::address::needs_feature(address, "http")),
        };
        Ok(Self { target, way, state: Mutex::default(), load: AtomicUsize::new(0) })
    }

    /// A way to call it now. If there is none it is dialled, unless it is resting after a
    /// failure, and `changed` is notified when that has ended.
    #[inline]
    pub(super) fn channel(self: &Arc<Self>, changed: &Arc<Notify>) -> Option<Channel> {
        let mut state = self.state();
        if let Some(connection) =
            state.connection.as_ref().filter(|connection| connection.is_open())
        {
            let channel = Channel::Frames(connection.clone());
            if state.unused_since.is_some() {
                state.note_success();
            }
            return Some(channel);
        }
        if let Some(opened) = state.unused_since.take() {
            let message = format!("{} closed the connection before any call", self.target.address);
            state.note_failure(opened, Error::not_run(Code::Unavailable, message));
        }
        if state.is_dialing
            || state.resting.as_ref().is_some_and(|rest| Instant::now() < rest.until)
        {
            return None;
        }
        #[cfg(feature = "http")]
        if let Way::Http(_) = self.way {
            return Some(Channel::Http(Arc::clone(self), state.failures));
        }
        // A task dials, so that one caller's giving up does not fail the others.
        let (mut dialing, changed) = (Dialing(Arc::clone(self)), Arc::clone(changed));
        (state.is_dialing, state.connection) = (true, None);
        drop(state);
        tokio::spawn(async move {
            dialing.run().await;
            drop(dialing);
            changed.notify_waiters();
        });
        None
    }

    /// When it may be tried again, if its last try failed and none is going on.
    pub(super) fn rest(&self) -> Option<Instant> {
        let state = self.state();
        state.resting.as_ref().filter(|_| !state.is_dialing).map(|rest| rest.until)
    }

    /// Why the last try to reach it failed, if it did.
    pub(super) fn failure(&self) -> Option<Arc<ErrorDetails>> {
        self.state().resting.as_ref().map(|rest| Arc::clone(&rest.cause))
    }

    pub(super) fn load(&self) -> usize {
        self.load.load(Relaxed)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn note_failure(&mut self, when: Instant, cause: Error) {
        self.failures = self.failures.saturating_add(1);
        let until = when + backoff::pause(self.failures);
        self.resting = Some(Rest { until, cause: cause.into_details().into() });
    }

    fn note_success(&mut self) {
        (self.failures, self.resting, self.unused_since) = (0, None, None);
    }
}

/// Clears the mark of a dial, even if its runtime ends first.
struct Dialing(Arc<Member>);

impl Dialing {
    async fn run(&mut self) {
        #[cfg_attr(not(feature = "http"), expect(irrefutable_let_patterns))]
        let Way::Frames(place, connector) = &self.0.way else { return };
        let Target { address, resolved } = &self.0.target;
        let open = async {
            let io = resolved.as_ref().unwrap_or(place).dial().await?;
            #[cfg(feature = "tls")]
            let io: Box<dyn farcall_transports::socket::Io> = match place {
                Place::Host(host, _) if address.is_tls() => {
                    Box::new(connector.tls.connect(io, host, &[]).await?)
                }
                _ => io,
            };
            Connection::open(io, connector.limits, connector.keep_alive).await
        };
        let opened = timeout(connector.limits.head_timeout(), open).await;
        let mut state = self.0.state();
        match opened.unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into())) {
            Ok(connection) => {
                state.connection = Some(connection);
                (state.resting, state.unused_since) = (None, Some(Instant::now()));
            }
            Err(cause) => {
                let message = format!("cannot connect to {address}: {cause}");
                let error = Error::not_run(Code::Unavailable, message).with_source(cause);
                state.note_failure(Instant::now(), error);
            }
        }
    }
}

impl Drop for Dialing {
    fn drop(&mut self) {
        self.0.state().is_dialing = false;
    }
}

impl Channel {
    /// Makes one attempt at a call, which ends by its deadline.
    #[inline]
    pub(super) async fn send(self, request: Request) -> Result<Response, Error> {
        match self {
            Self::Frames(connection) => connection.send(request).await,
            #[cfg(feature = "http")]
            Self::Http(member, failures) => {
                Box::pin(member.send_over_http(request, failures)).await
            }
        }
    }
}

#[cfg(feature = "http")]
impl Member {
    async fn send_over_http(
        &self,
        request: Request,
        failures_before: u32,
    ) -> Result<Response, Error> {
        let Way::Http(client) = &self.way else { unreachable!("the channel is of this member") };
        let reply = client.send(request).await;
        match &reply {
            Err(error) if super::retry::never_arrived(error) => {
                let mut state = self.state();
                // Calls that fail together are one failure.
                if state.failures == failures_before {
                    let mut message = error.message().to_owned();
                    message.extend(
                        std::error::Error::source(&**error).map(|cause| format!(": {cause}")),
                    );
                    state.note_failure(Instant::now(), Error::not_run(Code::Unavailable, message));
                }
            }
            _ if failures_before > 0 => self.state().note_success(),
            _ => {}
        }
        reply
    }
}
