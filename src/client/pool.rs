//! Choosing among a client's servers, and waiting until one can be used.

use std::pin::pin;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use super::Connector;
use super::discovery::Discovery;
use super::member::{Channel, Member, Target};
use crate::{Code, Error};

pub(super) struct Pool {
    members: RwLock<Vec<Arc<Member>>>,
    /// A dial has ended, or the members are others.
    changed: Arc<Notify>,
    pub(super) connector: Arc<Connector>,
    discovery: OnceLock<Discovery>,
}

/// Counts a call in a member's load.
pub(super) struct Load(Option<Arc<Member>>);

impl Drop for Load {
    #[inline]
    fn drop(&mut self) {
        if let Some(member) = &self.0 {
            member.load.fetch_sub(1, Relaxed);
        }
    }
}

impl Pool {
    pub(super) fn new(connector: Arc<Connector>) -> Self {
        Self {
            members: RwLock::default(),
            changed: Arc::default(),
            connector,
            discovery: OnceLock::new(),
        }
    }

    /// Keeps the task that updates the members for as long as the pool is in use.
    pub(super) fn keep(&self, discovery: Discovery) {
        let _ = self.discovery.set(discovery);
    }

    pub(super) fn len(&self) -> u32 {
        self.members().len().try_into().unwrap_or(u32::MAX)
    }

    /// Makes these the servers. One that stays keeps its connection, and one that goes ends its calls.
    pub(super) fn set_targets(&self, targets: Vec<Target>) -> Result<(), Error> {
        let member_for = |target| match self.members().iter().find(|member| member.target == target)
        {
            Some(member) => Ok(Arc::clone(member)),
            None => Member::new(target, &self.connector).map(Arc::new),
        };
        let members = targets.into_iter().map(member_for).collect::<Result<_, _>>()?;
        *self.members.write().unwrap_or_else(PoisonError::into_inner) = members;
        self.changed.notify_waiters();
        Ok(())
    }

    /// The less loaded of two usable members, taken at random: nearly as even as the least loaded
    /// of all, without looking at all.
    #[inline]
    pub(super) fn choose(&self) -> Option<(Channel, Load)> {
        let members = self.members();
        if let [only] = &members[..] {
            return Some((only.channel(&self.changed)?, Load(None)));
        }
        let (before, after) = members.split_at(fastrand::usize(..members.len().max(1)));
        let round = after.iter().chain(before);
        let usable = |member| Some((member, Member::channel(member, &self.changed)?));
        let first = round.clone().find_map(usable)?;
        let others =
            round.cycle().skip(1 + fastrand::usize(..members.len() - 1)).take(members.len());
        let second = others.filter(|member| !Arc::ptr_eq(member, first.0)).find_map(usable);
        let (member, channel) =
            second.filter(|second| second.0.load() < first.0.load()).unwrap_or(first);
        member.load.fetch_add(1, Relaxed);
        Some((channel, Load(Some(Arc::clone(member)))))
    }

    /// Chooses a member as soon as one is usable. It gives up at `deadline`, or once `patience`
    /// has run out and every member has failed.
    pub(super) async fn wait(
        &self,
        patience: Instant,
        deadline: Instant,
    ) -> Result<(Channel, Load), Error> {
        loop {
            let changed = pin!(self.changed.notified());
            let now = Instant::now();
            if now >= deadline {
                let message = format!("the deadline passed: {}", self.unavailable().message());
                return Err(Error::not_run(Code::DeadlineExceeded, message));
            }
            let has_given_up =
                now >= patience && self.members().iter().all(|member| member.rest().is_some());
            if has_given_up {
                return Err(self.unavailable());
            }
            if let Some(chosen) = self.choose() {
                return Ok(chosen);
            }
            let rests = self.members().iter().filter_map(|member| member.rest()).min();
            let wake = [rests, (now < patience).then_some(patience)]
                .into_iter()
                .flatten()
                .fold(deadline, Ord::min);
            let _ = timeout_at(wake, changed).await;
        }
    }

    /// Why no member can be used.
    fn unavailable(&self) -> Error {
        let members = self.members();
        match members.iter().find_map(|member| member.failure()) {
            Some(cause) => {
                Error::not_run(Code::Unavailable, cause.message().to_owned()).with_source(cause)
            }
            None if members.is_empty() => Error::not_run(Code::Unavailable, "no server is known"),
            None => Error::not_run(Code::Unavailable, "no server has answered yet"),
        }
    }

    fn members(&self) -> RwLockReadGuard<'_, Vec<Arc<Member>>> {
        self.members.read().unwrap_or_else(PoisonError::into_inner)
    }
}
