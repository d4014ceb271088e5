//! Calls from threads that have no runtime.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use farcall::blocking::{self, Wait};
use farcall::{Code, Error, KeepAlive, Server, Stream, Stub};
use tokio::runtime::Runtime;

use crate::rig::{Bench, SCHEMES, connect, failure, local, serve};

/// The server has a runtime of its own, as if it were another process.
fn start(server: Server) -> (Runtime, SocketAddr, Bench) {
    let runtime = Runtime::new().unwrap();
    let (address, bench) = runtime.block_on(serve(server));
    (runtime, address, bench)
}

#[test]
fn calls_have_their_types_and_setters_on_several_threads() {
    let (_runtime, address, _bench) = start(Server::new());
    for scheme in SCHEMES {
        let desk = &connect(scheme, address).wait();
        thread::scope(|scope| {
            for a in 0..4 {
                scope.spawn(move || {
                    (0..10).for_each(|b| assert_eq!(desk.add(a, b).wait().unwrap(), a + b))
                });
            }
        });
        assert_eq!(desk.halve(3).wait().unwrap_err().service().unwrap(), "3 is odd");
        let reply = desk.header("x-a".into()).metadata("x-a", "b").with_reply().wait().unwrap();
        assert_eq!(reply.value.unwrap(), "b");
        let late = desk.hang().timeout(Duration::from_millis(5)).wait();
        assert_eq!(failure(late).0, Code::DeadlineExceeded);
    }
}

#[test]
fn a_stream_is_an_iterator_that_cancels_when_it_is_dropped() {
    let (_runtime, address, mut bench) = start(Server::new());
    for scheme in ["tcp", "http"] {
        let desk = connect(scheme, address).wait().with_timeout(Duration::from_secs(600));
        for (then_fail, last) in [(false, Ok(2)), (true, Err(Code::Aborted))] {
            bench.open_gate();
            let items = blocking::iter(desk.watch(then_fail).wait().unwrap());
            assert!(items.map(|item| item.map_err(|error| error.code())).eq([Ok(1), last]));
            bench.expect("dropped").wait();
        }
        let mut items = blocking::iter(desk.watch(false).wait().unwrap());
        assert_eq!(items.next().unwrap().unwrap(), 1);
        drop(items);
        bench.expect("dropped").wait();
    }
}

#[test]
fn a_feed_can_block_and_never_looks_complete_when_it_is_not() {
    let (_runtime, address, _bench) = start(Server::new());
    let desk = connect("tcp", address).wait();
    assert_eq!(desk.sum(Stream::iter(1..=3)).wait().unwrap(), 6);

    // Each item needs the connection that the stream is on.
    let other = desk.clone();
    let doubles = (1..=3).map(move |n| other.add(n, n).wait().map(i32::unsigned_abs));
    assert_eq!(desk.sum(blocking::feed(doubles)).wait().unwrap(), 12);

    let failing = [Ok(1), Err(Error::new(Code::Aborted, "unreadable"))];
    assert_eq!(failure(desk.sum(blocking::feed(failing)).wait()).0, Code::Aborted);
    let panicking = (0..2).map(|number| Ok::<_, Error>([1][number]));
    assert_eq!(failure(desk.sum(blocking::feed(panicking)).wait()).0, Code::Aborted);
}

#[test]
fn pings_are_answered_between_calls() {
    let keep_alive = KeepAlive::new(Duration::from_millis(10), Duration::from_millis(500));
    let (_runtime, address, _bench) = start(Server::new().keep_alive(keep_alive));
    // It relays one connection only, and says whenever the client has written.
    let relay = TcpListener::bind("127.0.0.1:0").unwrap();
    let (relay_address, (has_written, writes)) = (relay.local_addr().unwrap(), mpsc::channel());
    thread::spawn(move || -> io::Result<()> {
        let (mut client, mut server) = (relay.accept()?.0, TcpStream::connect(address)?);
        let (mut from, mut to) = (server.try_clone()?, client.try_clone()?);
        thread::spawn(move || io::copy(&mut from, &mut to));
        let mut bytes = [0; 4096];
        while let length @ 1.. = client.read(&mut bytes)? {
            let _ = has_written.send(());
            server.write_all(&bytes[..length])?;
        }
        Ok(())
    });
    let desk = connect("tcp", relay_address).wait();
    desk.add(2, 3).wait().unwrap();
    writes.try_iter().for_each(drop);
    for _ in 0..3 {
        writes.recv_timeout(Duration::from_secs(15)).unwrap();
    }
    assert_eq!(desk.add(2, 3).wait().unwrap(), 5);
}

#[tokio::test]
#[should_panic = "farcall::blocking was used in async code"]
async fn waiting_in_async_code_panics() {
    let _ = local(Server::new()).0.add(2, 3).wait();
}

#[tokio::test]
async fn waiting_under_spawn_blocking_works() {
    let (desk, _bench) = local(Server::new());
    let sum = tokio::task::spawn_blocking(move || desk.add(2, 3).wait());
    assert_eq!(sum.await.unwrap().unwrap(), 5);
}
