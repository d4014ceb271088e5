//! Checking a caller's `UsernameToken`.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use farcall_core::router::Unchecked;
use farcall_core::schema::Method;
use farcall_core::{BoxService, CallService, Code, Error, Request};
use http::Extensions;

use super::Refusal::{FailedAuthentication, InvalidSecurity};
use super::nonces::{Nonces, Room};
use super::read::{Block, unreadable};
use super::{CLOCK_SKEW, Security, UsernameToken, millis, now};
use crate::soap::extensions::RawMessage;
use crate::xml;

const MOST_NONCES: usize = 100_000;
const MISSING: &str = "the call needs a WS-Security UsernameToken, which only SOAP can carry";

/// Gives extensions that hold the identity of a known caller.
type Check = dyn Fn(UsernameToken) -> Pin<Box<Checking>> + Send + Sync;
type Checking = dyn Future<Output = Result<Option<Extensions>, Error>> + Send;
type IsOpen = dyn Fn(&Method) -> bool + Send + Sync;

/// A server's layer that lets in only calls with a valid WS-Security `UsernameToken`, and so none
/// in another codec than SOAP.
///
/// Its check gives `Ok(Some(identity))` for a known user with the right password, and the handler
/// finds that value in its context's extensions. The layer itself refuses what is stale or
/// replayed. Clones remember nonces together.
#[derive(Clone)]
#[must_use]
pub struct RequireToken {
    check: Arc<Check>,
    is_open: Option<Arc<IsOpen>>,
    clock_skew: Duration,
    most_nonces: usize,
    nonces: Arc<Mutex<Nonces>>,
}

impl RequireToken {
    /// Asks `check` about each token. An error of it fails the call as that of a handler would.
    pub fn new<I, F>(check: impl Fn(UsernameToken) -> F + Send + Sync + 'static) -> Self
    where
        I: Clone + Send + Sync + 'static,
        F: Future<Output = Result<Option<I>, Error>> + Send + 'static,
    {
        let holding = |identity| {
            let mut extensions = Extensions::new();
            extensions.insert(identity);
            extensions
        };
        let check = move |token| -> Pin<Box<Checking>> {
            let checking = check(token);
            Box::pin(async move { Ok(checking.await?.map(holding)) })
        };
        Self {
            check: Arc::new(check),
            is_open: None,
            clock_skew: CLOCK_SKEW,
            most_nonces: MOST_NONCES,
            nonces: Arc::default(),
        }
    }

    /// Lets anyone call the methods that `is_open` chooses, with no identity. A `Security` block
    /// that must be understood is still checked.
    pub fn except(self, is_open: impl Fn(&Method) -> bool + Send + Sync + 'static) -> Self {
        Self { is_open: Some(Arc::new(is_open)), ..self }
    }

    /// How far the time of a token may be from this server's, either way: five minutes.
    pub fn with_clock_skew(self, clock_skew: Duration) -> Self {
        Self { clock_skew, ..self }
    }

    /// How many nonces are remembered: 100,000. Beyond that the oldest are forgotten, and tokens as
    /// old as those are refused.
    pub fn with_most_nonces(self, most_nonces: usize) -> Self {
        Self { most_nonces, ..self }
    }

    async fn admit(&self, request: &mut Request) -> Result<(), Error> {
        let is_mandatory = request.context.extensions().get::<Unchecked>().is_some();
        let is_open =
            request.method().zip(self.is_open.as_ref()).is_some_and(|(it, open)| open(it));
        if is_open && !is_mandatory {
            return Ok(());
        }
        let (block, skew) = (block_of(request)?, millis(self.clock_skew));
        block.check_times(now(), skew)?;
        let token = block.token.ok_or_else(|| InvalidSecurity.because(MISSING))?;
        let (nonce, created) = (token.nonce.clone(), token.created);
        let identity = (self.check)(token).await?;
        let unknown = || FailedAuthentication.because("the user or the password is wrong");
        let identity = identity.ok_or_else(unknown)?;
        // Only now, so that strangers cannot fill the room.
        if let Some(nonce) = nonce {
            let room = Room { now: now(), skew, most: self.most_nonces };
            let mut nonces = self.nonces.lock().unwrap_or_else(PoisonError::into_inner);
            nonces.admit(&nonce, created.unwrap_or(room.now), &room)?;
        }
        // WCF wants a Timestamp in the reply to a request that had one.
        if block.timestamp.is_some() {
            request.context.set_reply_header(Security::timestamp(CLOCK_SKEW).optional());
        }
        request.context.extensions_mut().remove::<Unchecked>();
        request.context.extensions_mut().extend(identity);
        Ok(())
    }
}

/// Only the SOAP envelope leaves a [`RawMessage`], so no other codec can bring a block.
fn block_of(request: &Request) -> Result<Block, Error> {
    let Some(message) = request.context.extensions().get::<RawMessage>() else {
        return Err(match xml::has_root(&request.body, "Envelope") {
            true => InvalidSecurity.because(MISSING),
            false => Error::not_run(Code::Unauthenticated, MISSING),
        });
    };
    let roles = request.route.schema().map_or(&[][..], |schema| &schema.xml.roles);
    Ok(Block::read(message.text().map_err(unreadable)?, &message.limits, roles)?
        .unwrap_or_default())
}

impl<S: CallService> tower::Layer<S> for RequireToken {
    type Service = BoxService;

    fn layer(&self, inner: S) -> BoxService {
        let shared = Arc::new((self.clone(), BoxService::new(inner)));
        BoxService::from_fn(move |mut request| {
            let shared = Arc::clone(&shared);
            Box::pin(async move {
                shared.0.admit(&mut request).await?;
                shared.1.send(request).await
            })
        })
    }
}

impl fmt::Debug for RequireToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RequireToken").field("clock_skew", &self.clock_skew).finish_non_exhaustive()
    }
}
