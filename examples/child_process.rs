//! A transport from outside Farcall: calls to a child process, over its standard input and output.
//!
//! It makes one call at a time, in a format of its own. For Farcall's frames on such a pipe, with
//! streams and cancellation, use `Connector::connect_io` and `Server::serve_io` instead.

use std::process::Stdio;
use std::sync::Arc;

use farcall::{Builtin, Code, Error, Request, Response, Route, Server, Stub, Transport, Verdict};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, stdin, stdout};
use tokio::process::Command;
use tokio::sync::Mutex;

#[farcall::service]
trait Plugin {
    async fn shout(&self, text: &str) -> String;
}

struct Loud;

impl Plugin for Loud {
    async fn shout(&self, text: &str) -> String {
        format!("{}! (from process {})", text.to_uppercase(), std::process::id())
    }
}

/// A line of JSON each way. The reply is a body or a message, with the names of its verdict.
type CallLine = (String, String, Vec<u8>);
type ReplyLine = (Result<Vec<u8>, String>, Option<(String, String)>);

/// The client's half: any tower service from `Request` to `Response`.
fn spawn_child() -> Result<Transport, Error> {
    let mut command = Command::new(std::env::current_exe()?);
    let mut child = command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    let pipes = Arc::new(Mutex::new((input, BufReader::new(output).lines())));
    Ok(Transport::new(tower::service_fn(move |request: Request| {
        let pipes = Arc::clone(&pipes);
        // A task sees each exchange through, so that a dropped call leaves no reply in the pipe.
        let exchange = tokio::spawn(async move {
            let (input, output) = &mut *pipes.lock().await;
            let call = (&request.route.target, &request.route.content_type, &request.body);
            input.write_all(format!("{}\n", serde_json::to_string(&call)?).as_bytes()).await?;
            let gone = || Error::new(Code::Unavailable, "the child has ended");
            let (reply, names): ReplyLine =
                serde_json::from_str(&output.next_line().await?.ok_or_else(gone)?)?;
            let verdict = names.map(|(code, outcome)| Verdict::from_names(&code, &outcome));
            let failed = |message| Error::remote(verdict.unwrap_or(Verdict::APPLICATION), message);
            let mut response = Response::new(reply.map_err(failed)?);
            response.failure = verdict;
            Ok::<_, Error>(response)
        });
        async { exchange.await? }
    })))
}

/// The server's half: it feeds a `Router`.
async fn serve() -> Result<(), Error> {
    let router = Server::new().service(PluginServer::new(Loud)).into_router()?;
    let (mut input, mut output) = (BufReader::new(stdin()).lines(), stdout());
    while let Some(line) = input.next_line().await? {
        let (target, content_type, body): CallLine = serde_json::from_str(&line)?;
        let request = Request::new(Route::new(target, content_type).into(), body.into());
        let (reply, verdict) = match router.serve(request).await {
            Ok(response) => (Ok(response.body), response.failure),
            Err(error) => (Err(error.message().to_owned()), Some(error.verdict())),
        };
        let line = (reply, verdict.map(|verdict| (verdict.code.name(), verdict.outcome.name())));
        output.write_all(format!("{}\n", serde_json::to_string(&line)?).as_bytes()).await?;
        output.flush().await?;
    }
    Ok(())
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    if std::env::args().any(|argument| argument == "serve") {
        return serve().await;
    }
    let plugin = PluginClient::over(spawn_child()?);
    println!("{}", plugin.with_codec(Builtin::MessagePack).shout("hello").await?);
    println!("{}", plugin.with_codec(Builtin::XmlRpc).shout("again").await?);
    Ok(())
}
