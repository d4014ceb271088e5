//! The streams of a connection, each with a window of its own.

use std::future::poll_fn;
use std::io;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use bytes::{Bytes, BytesMut};
use farcall_core::{Code, Error, Record, Stream};
use rustc_hash::FxHashMap;
use tokio::sync::Semaphore;

use super::frame::{CHUNK_BYTES, Frame, Header, flag, kind, violation};
use super::mailbox::{Event, Mailbox, OwnedTask, lock};
use super::outbox::Outbox;
use crate::records;

/// How many bytes of a stream may be on their way or unread.
const WINDOW_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(super) struct Flows {
    incoming: FxHashMap<u64, Inflow>,
    outgoing: FxHashMap<u64, Outflow>,
}

struct Inflow {
    unread: Arc<Mutex<Unread>>,
    /// What the peer may still send.
    window: usize,
}

#[derive(Default)]
struct Unread {
    /// Copied, since a small slice would pin the whole of a read buffer.
    bytes: BytesMut,
    is_over: bool,
    reader: Option<Waker>,
}

struct Outflow {
    window: Arc<Semaphore>,
    /// Bytes sent that the peer has not yet given back.
    outstanding: usize,
    _pump: OwnedTask,
}

impl Flows {
    pub(super) fn incoming_count(&self) -> usize {
        self.incoming.len()
    }

    pub(super) fn outgoing_count(&self) -> usize {
        self.outgoing.len()
    }

    pub(super) fn is_receiving(&self, id: u64) -> bool {
        self.incoming.contains_key(&id)
    }

    /// Starts to receive the stream of call `id`.
    pub(super) fn receive(
        &mut self,
        id: u64,
        mailbox: &Mailbox,
        check_size: impl Fn(usize) -> Result<(), Error> + Send + 'static,
    ) -> Stream<Record> {
        let unread = Arc::default();
        self.incoming.insert(id, Inflow { unread: Arc::clone(&unread), window: WINDOW_BYTES });
        let mut reader = Reader { id, unread, mailbox: mailbox.clone(), taken: 0 };
        records::decode(Stream::from_poll(move |cx| reader.poll(cx)), check_size)
    }

    /// Starts to send `items` as the stream of call `id`. They are made on a task of their own.
    pub(super) fn send(&mut self, id: u64, mailbox: &Mailbox, items: Stream<Record>) {
        let window = Arc::new(Semaphore::new(WINDOW_BYTES));
        let pump =
            Pump { id, window: Arc::clone(&window), mailbox: mailbox.clone(), is_done: false };
        let _pump = OwnedTask::spawn(pump.run(records::Encoder::new(items)));
        self.outgoing.insert(id, Outflow { window, outstanding: 0, _pump });
    }

    /// Ends both streams of a call.
    #[inline]
    pub(super) fn forget(&mut self, id: u64) {
        if !self.incoming.is_empty() || !self.outgoing.is_empty() {
            self.incoming.remove(&id);
            self.outgoing.remove(&id);
        }
    }

    pub(super) fn on_data(&mut self, frame: &Frame) -> io::Result<()> {
        let Some(inflow) = self.incoming.get_mut(&frame.header.id) else { return Ok(()) };
        let window = inflow.window.checked_sub(frame.payload.len());
        inflow.window =
            window.ok_or_else(|| violation("more of a stream than its window allows"))?;
        inflow.update(|unread| unread.bytes.extend_from_slice(&frame.payload));
        if frame.header.has(flag::LAST) {
            self.incoming.remove(&frame.header.id);
        }
        Ok(())
    }

    pub(super) fn on_window(&mut self, mut frame: Frame, outbox: &Outbox) -> io::Result<()> {
        let bytes = frame.u32()? as usize;
        let Some(outflow) = self.outgoing.get_mut(&frame.header.id) else { return Ok(()) };
        let held = outbox.held_data_bytes(frame.header.id);
        let outstanding = outflow.outstanding.checked_sub(bytes).filter(|left| *left >= held);
        outflow.outstanding =
            outstanding.ok_or_else(|| violation("a window for bytes never sent"))?;
        outflow.window.add_permits(bytes);
        Ok(())
    }

    pub(super) fn on_produced(
        &mut self,
        id: u64,
        chunk: Bytes,
        is_last: bool,
        outbox: &mut Outbox,
    ) {
        let Some(outflow) = self.outgoing.get_mut(&id) else { return };
        outflow.outstanding += chunk.len();
        outbox.push_data(Header::new(kind::DATA, id).with_flag(flag::LAST, is_last), chunk);
        if is_last {
            self.outgoing.remove(&id);
        }
    }

    pub(super) fn on_consumed(&mut self, id: u64, bytes: usize, outbox: &mut Outbox) {
        let Some(inflow) = self.incoming.get_mut(&id) else { return };
        inflow.window += bytes;
        outbox.push(Header::new(kind::WINDOW, id), &(bytes as u32).to_le_bytes(), Bytes::new());
    }
}

impl Inflow {
    fn update(&self, change: impl FnOnce(&mut Unread)) {
        let mut unread = lock(&self.unread);
        change(&mut unread);
        let reader = unread.reader.take();
        drop(unread);
        reader.into_iter().for_each(Waker::wake);
    }
}

impl Drop for Inflow {
    fn drop(&mut self) {
        self.update(|unread| unread.is_over = true);
    }
}

/// The reading end of an [`Inflow`].
struct Reader {
    id: u64,
    unread: Arc<Mutex<Unread>>,
    mailbox: Mailbox,
    /// Bytes taken that the peer has not been told of.
    taken: usize,
}

impl Reader {
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Bytes, Error>>> {
        let mut unread = lock(&self.unread);
        if unread.bytes.is_empty() {
            if unread.is_over {
                // A stream that is whole has ended at its last record, and is not read this far.
                let message = "the stream was cut short: its call or its connection has ended";
                return Poll::Ready(Some(Err(Error::new(Code::Unavailable, message))));
            }
            unread.reader = Some(cx.waker().clone());
            return Poll::Pending;
        }
        let chunk = std::mem::take(&mut unread.bytes).freeze();
        drop(unread);
        self.taken += chunk.len();
        if self.taken >= WINDOW_BYTES / 4 {
            self.mailbox.post(Event::Consumed(self.id, std::mem::take(&mut self.taken)));
        }
        Poll::Ready(Some(Ok(chunk)))
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.mailbox.post(Event::Abandoned(self.id));
    }
}

/// Feeds an [`Outflow`], as fast as its window allows.
struct Pump {
    id: u64,
    window: Arc<Semaphore>,
    mailbox: Mailbox,
    is_done: bool,
}

impl Pump {
    async fn run(mut self, mut encoder: records::Encoder) {
        while let Some(mut bytes) = poll_fn(|cx| encoder.poll_chunk(cx)).await {
            while !bytes.is_empty() {
                let chunk = bytes.split_to(bytes.len().min(CHUNK_BYTES));
                let room = self.window.acquire_many(chunk.len() as u32).await;
                room.expect("the window is never closed").forget();
                self.is_done = bytes.is_empty() && encoder.is_done();
                self.mailbox.post(Event::Produced { id: self.id, chunk, is_last: self.is_done });
            }
        }
    }
}

/// If the source of the items panics, the peer must not wait for more.
impl Drop for Pump {
    fn drop(&mut self) {
        if !self.is_done {
            self.mailbox.post(Event::Produced { id: self.id, chunk: Bytes::new(), is_last: true });
        }
    }
}
