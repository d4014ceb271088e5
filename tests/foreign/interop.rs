//! The `interop` example, as its users meet it.

use farcall::{Client, Connector};
use tokio::process::{Child, Command};

use crate::support::{example, python, run, script, start_and_read_line};

async fn interop() -> (Child, String) {
    let (child, line) = start_and_read_line(example("interop").arg("127.0.0.1:0")).await;
    (child, line.strip_prefix("listening on ").unwrap().to_owned())
}

async fn connect(address: String) -> Client {
    Connector::new().connect(address).await.unwrap()
}

#[tokio::test]
async fn one_port_serves_rust_curl_and_python() {
    let (_server, address) = interop().await;
    let rust = connect(format!("tcp://{address}")).await;
    assert_eq!(rust.call::<i32>("Shop.add", (2, 3)).await.unwrap(), 5);

    let curl = async |path, body| {
        let url = format!("http://{address}{path}");
        run(Command::new("curl").args(["--silent", "--noproxy", "*", "--json", body, &url])).await
    };
    assert_eq!(curl("/Shop/add", r#"{"a":2,"b":3}"#).await, "5");
    let request = r#"{"jsonrpc":"2.0","method":"add","params":[2,3],"id":1}"#;
    assert_eq!(curl("/Shop", request).await, r#"{"jsonrpc":"2.0","result":5,"id":1}"#);

    let add = "import sys, xmlrpc.client as x; print(x.ServerProxy(sys.argv[1]).Shop.add(2, 3))";
    assert_eq!(run(python().args(["-c", add, &format!("http://{address}")])).await, "5\n");
}

#[tokio::test]
async fn python_passes_the_validation_suite() {
    let (_server, address) = interop().await;
    run(python().arg(script("xmlrpc/validate.py")).arg(format!("http://{address}"))).await;
}

#[tokio::test]
async fn sigterm_lets_a_call_in_flight_finish() {
    let (mut server, address) = interop().await;
    let client = connect(format!("tcp://{address}")).await;
    let terminate = async {
        // Calls on one connection start in order, so this answer shows that the sleep has begun.
        client.call::<i32>("Shop.add", (2, 3)).await.unwrap();
        run(Command::new("sh").args(["-c", "kill -TERM $0", &server.id().unwrap().to_string()]))
            .await;
    };
    let (slept, ()) = tokio::join!(client.call::<u64>("Shop.sleep", [1000]), terminate);
    assert_eq!(slept.unwrap(), 1000);
    assert!(server.wait().await.unwrap().success());
}
