//! Keeping a pool's members up to date.

use std::future::poll_fn;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::{Arc, Weak};
use std::time::Duration;

use farcall_transports::socket::Place;
use futures_core::Stream;
use tokio::net::lookup_host;
use tokio::task::AbortHandle;

use super::member::Target;
use super::pool::Pool;
use crate::Error;
use crate::address::Address;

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
        let look_up = |host, port| async move { Ok(lookup_host((host, port)).await?.collect()) };
        Self::by_lookup(pool, addresses, interval, look_up)
    }

    fn by_lookup<F: Future<Output = io::Result<Vec<SocketAddr>>> + Send>(
        pool: &Arc<Pool>,
        addresses: Vec<Address>,
        interval: Duration,
        look_up: impl Fn(String, u16) -> F + Send + 'static,
    ) -> Self {
        let pool = Arc::downgrade(pool);
        Self::spawn(async move {
            let mut known: Vec<_> =
                addresses.iter().map(|name| vec![name.clone().into()]).collect();
            loop {
                for (address, targets) in addresses.iter().zip(&mut known) {
                    let Ok(Place::Host(host, port)) = address.place() else { continue };
                    let target = |found| Target {
                        address: address.clone(),
                        resolved: Some(Place::Resolved(found)),
                    };
                    match look_up(host, port).await {
                        Ok(found) => *targets = found.into_iter().map(target).collect(),
                        // Its last addresses are more likely right than none.
                        Err(error) => tracing::warn!(%address, %error, "a name was not found"),
                    }
                }
                update(&pool, Ok(known.concat()));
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

#[cfg(all(test, feature = "msgpack"))]
mod tests {
    use std::collections::BTreeSet;

    use tokio::sync::watch;

    use super::*;
    use crate::Server;
    use crate::client::retry::Retrier;

    #[farcall::service]
    trait Named {
        async fn name(&self) -> usize;
    }

    impl Named for usize {
        async fn name(&self) -> usize {
            *self
        }
    }

    #[tokio::test]
    async fn calls_follow_the_addresses_of_a_name_though_another_name_is_not_found() {
        let mut servers = Vec::new();
        for name in 0..3usize {
            let server = Server::new().service(NamedServer::new(name));
            let listening = server.bind("127.0.0.1:0").await.unwrap();
            servers.push(listening.local_addr().unwrap());
            tokio::spawn(listening.run());
        }
        let (records, zone) = watch::channel(Vec::new());
        let look_up = move |host: String, _| {
            let found = (host == "shop.invalid").then(|| zone.borrow().clone());
            std::future::ready(found.ok_or(io::ErrorKind::NotFound.into()))
        };
        let addresses =
            ["tcp://127.0.0.1:0", "tcp://shop.invalid:1"].map(|text| Address::parse(text).unwrap());
        let pool = Arc::new(Pool::new(Arc::default()));
        pool.keep(Discovery::by_lookup(&pool, addresses.into(), Duration::from_millis(1), look_up));
        let client: NamedClient = NamedClient::over(Retrier::transport(pool, true));

        for names in [vec![0, 1], vec![1, 2], vec![0]] {
            records.send_replace(names.iter().map(|name| servers[*name]).collect());
            let settle = async {
                let mut answers = BTreeSet::new();
                while !answers.iter().eq(&names) {
                    let calls = futures_util::future::try_join_all((0..40).map(|_| client.name()));
                    answers = calls.await.unwrap().into_iter().collect();
                }
            };
            tokio::time::timeout(Duration::from_secs(60), settle).await.expect("others answer");
        }
    }
}
