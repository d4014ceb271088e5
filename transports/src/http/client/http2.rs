//! An HTTP/2 connection, which all calls share.
//!
//! It stands on h2 itself, whose errors say exactly which streams a server never took.

use std::future::poll_fn;
use std::task::{Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use farcall_core::{BoxError, Code, Error, Limits, Outcome, Stream};
use h2::client::{Builder, SendRequest};
use h2::{Ping, PingPong, Reason, RecvStream, SendStream};
use http_body::Body as _;
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};

use super::{Options, Received, caused, lost};
use crate::http::{Body, CONNECTION_WINDOW, HEAD_BYTES, SEND_BUFFER, STREAM_WINDOW};
use crate::socket::Io;

#[derive(Clone)]
pub(super) struct Connection(SendRequest<Bytes>);

impl Connection {
    pub(super) async fn open(
        io: Box<dyn Io>,
        options: &Options,
        limits: &Limits,
    ) -> Result<Self, BoxError> {
        let (sender, mut connection) = Builder::new()
            .enable_push(false)
            .initial_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .max_send_buffer_size(SEND_BUFFER)
            .max_header_list_size(HEAD_BYTES)
            // Neither cancelled calls nor the small items of unread streams may cost the connection.
            .max_concurrent_reset_streams(limits.calls_in_flight())
            .max_local_error_reset_streams(None)
            .data_frame_budget(usize::MAX)
            .handshake(io)
            .await?;
        let mut pings = connection.ping_pong().expect("it is asked for only once");
        // No call is risked on a server that has not answered yet: it may be closing, refuse our
        // certificate or not speak HTTP/2.
        tokio::select! {
            biased;
            ended = &mut connection => return Err(no_answer(ended.err())),
            pong = pings.ping(Ping::opaque()) => pong.map_err(|error| no_answer(Some(error)))?,
        };
        let (interval, patience) = (options.ping_interval, options.ping_timeout);
        tokio::spawn(async move {
            tokio::select! {
                biased;
                _ = connection => {}
                () = until_silent(pings, interval, patience) => {
                    tracing::debug!("an HTTP/2 server did not answer a ping");
                }
            }
        });
        Ok(Self(sender))
    }

    /// Whether new calls may start: it has not failed, and the server has not said GOAWAY.
    pub(super) fn is_open(&mut self) -> bool {
        let mut cx = std::task::Context::from_waker(std::task::Waker::noop());
        !matches!(self.0.poll_ready(&mut cx), Poll::Ready(Err(_)))
    }

    pub(super) async fn send(mut self, request: http::Request<Body>) -> Result<Received, Error> {
        let (head, body) = request.into_parts();
        let head = http::Request::from_parts(head, ());
        let (response, mut stream) =
            self.0.send_request(head, body.is_end_stream()).map_err(not_taken)?;
        let mut upload = Upload(None);
        match body.as_whole() {
            Some(whole) if whole.is_empty() => {}
            // If this fails, the response says why.
            Some(whole) => _ = stream.send_data(whole.clone(), true),
            None => upload.0 = Some(tokio::spawn(send_items(body, stream)).abort_handle()),
        }
        let response = response.await.map_err(|error| {
            // h2 gives a server's GOAWAY only to the streams beyond the last one that it names.
            let refused = error.is_go_away() || error.reason() == Some(Reason::REFUSED_STREAM);
            if error.is_remote() && refused { not_taken(error) } else { lost(error) }
        })?;
        Ok(response.map(|body| chunks(body, upload)))
    }
}

fn no_answer(error: Option<h2::Error>) -> BoxError {
    let cause = error.map_or_else(|| "it closed the connection".into(), |error| error.to_string());
    format!("the server did not answer in HTTP/2: {cause}").into()
}

fn not_taken(error: h2::Error) -> Error {
    caused(Code::Unavailable, "the server did not take the call", error.into())
        .with_outcome(Outcome::NotRun)
}

async fn until_silent(mut pings: PingPong, interval: Duration, patience: Duration) {
    loop {
        sleep(interval).await;
        if timeout(patience, pings.ping(Ping::opaque())).await.is_err() {
            return;
        }
    }
}

/// The task that sends a stream parameter. It ends with a call that is dropped.
struct Upload(Option<AbortHandle>);

impl Drop for Upload {
    fn drop(&mut self) {
        self.0.iter().for_each(AbortHandle::abort);
    }
}

/// Takes items only while the server's window has room, and stops if it resets the stream.
async fn send_items(mut body: Body, mut stream: SendStream<Bytes>) -> Option<()> {
    while !body.is_end_stream() {
        stream.reserve_capacity(1);
        let chunk = poll_fn(|cx| {
            if stream.poll_reset(cx).is_ready() {
                return Poll::Ready(None);
            }
            while stream.capacity() == 0 {
                let Some(Ok(_)) = ready!(stream.poll_capacity(cx)) else {
                    return Poll::Ready(None);
                };
            }
            body.poll_chunk(cx)
        })
        .await?;
        stream.send_data(chunk, body.is_end_stream()).ok()?;
    }
    Some(())
}

fn chunks(mut body: RecvStream, mut upload: Upload) -> Stream<Bytes> {
    Stream::from_poll(move |cx| {
        let upload = &mut upload;
        let chunk = ready!(body.poll_data(cx));
        match &chunk {
            Some(Ok(chunk)) => _ = body.flow_control().release_capacity(chunk.len()),
            Some(Err(_)) => {}
            // A handler may go on reading after its reply, and the server says when it has stopped.
            None => upload.0 = None,
        }
        Poll::Ready(chunk.map(|chunk| chunk.map_err(lost)))
    })
}
