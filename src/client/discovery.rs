//! Keeping a pool's members up to date.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, Weak};
use std::time::Duration;

use farcall_transports::socket::Place;
use futures_core::Stream;
use tokio::net::lookup_host;
use tokio::task::AbortHandle;

use super::member::Target;
use super::pool::Pool;
use crate::address::Address;
use crate::{Code, Error};

/// The task that updates a pool. It ends with the pool.
pub(super) struct Discovery(AbortHandle);

impl Drop for Discovery {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Discovery {
    /// Looks up the names in `addresses` now, and again after each `interval`.
    pub(super) fn by_dns(pool: &Arc<Pool>, addresses: Vec<Address>, interval: Duration) -> Self {
        let pool = Arc::downgrade(pool);
        Self::spawn(async move {
            loop {
                update(&pool, resolve(&addresses).await);
                tokio::time::sleep(interval).await;
            }
        })
    }

    /// Takes each item of `lists` as the whole list of servers.
    pub(super) fn by_stream(
        pool: &Arc<Pool>,
        lists: impl Stream<Item = Vec<String>> + Send + 'static,
    ) -> Self {
        let pool = Arc::downgrade(pool);
        Self::spawn(async move {
            let mut lists = pin!(lists);
            while let Some(list) = poll_fn(|cx| lists.as_mut().poll_next(cx)).await {
                update(
                    &pool,
                    list.iter()
                        .map(|text| Address::parse_without_codec(text).map(Target::from))
                        .collect(),
                );
            }
        })
    }

    fn spawn(task: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(tokio::spawn(task).abort_handle())
    }
}

/// A failure leaves the servers as they were, which are more likely right than none.
fn update(pool: &Weak<Pool>, targets: Result<Vec<Target>, Error>) {
    let Some(pool) = pool.upgrade() else { return };
    if let Err(error) = targets.and_then(|targets| pool.set_targets(targets)) {
        tracing::warn!(%error, "the list of servers was not updated");
    }
}

/// A target for each address of each name.
async fn resolve(addresses: &[Address]) -> Result<Vec<Target>, Error> {
    let mut targets = Vec::new();
    for address in addresses {
        let target = |resolved| Target { address: address.clone(), resolved };
        let Ok(Place::Host(host, port)) = address.place() else {
            targets.push(target(None));
            continue;
        };
        let unknown =
            |cause| Error::not_run(Code::Unavailable, format!("cannot look up {address}: {cause}"));
        let found = lookup_host((host, port)).await.map_err(unknown)?;
        targets.extend(found.map(|found| target(Some(Place::Resolved(found)))));
    }
    Ok(targets)
}
