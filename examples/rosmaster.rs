//! A ROS 1 node in both roles: it calls the master, and the master calls it back.
//!
//! ```sh
//! cargo run --example rosmaster -- xmlrpc+http://127.0.0.1:11311/
//! ```

use anyhow::Context;
use farcall::{Server, Value};
use tokio::sync::mpsc;

const NODE: &str = "/farcall";
const SUCCESS: i32 = 1;

/// ROS has no faults. Every result is a code, a message and a value.
type Status<T> = (i32, String, T);

#[farcall::service(prefix = "", rename_all = "camelCase")]
trait Master {
    async fn set_param(&self, caller_id: &str, key: &str, value: Value) -> Status<i32>;

    #[farcall(idempotent)]
    async fn get_param(&self, caller_id: &str, key: &str) -> Status<Value>;

    /// Gives the URLs of the topic's publishers.
    async fn register_subscriber(
        &self,
        caller_id: &str,
        topic: &str,
        topic_type: &str,
        caller_api: &str,
    ) -> Status<Vec<String>>;

    /// Gives the URLs of the topic's subscribers.
    async fn register_publisher(
        &self,
        caller_id: &str,
        topic: &str,
        topic_type: &str,
        caller_api: &str,
    ) -> Status<Vec<String>>;

    async fn unregister_subscriber(
        &self,
        caller_id: &str,
        topic: &str,
        caller_api: &str,
    ) -> Status<i32>;

    async fn unregister_publisher(
        &self,
        caller_id: &str,
        topic: &str,
        caller_api: &str,
    ) -> Status<i32>;
}

/// What the master calls on a node.
#[farcall::service(prefix = "", rename_all = "camelCase")]
trait Node {
    async fn publisher_update(
        &self,
        caller_id: String,
        topic: String,
        publishers: Vec<String>,
    ) -> Status<i32>;
}

struct Listener(mpsc::Sender<String>);

impl Node for Listener {
    async fn publisher_update(
        &self,
        caller_id: String,
        topic: String,
        publishers: Vec<String>,
    ) -> Status<i32> {
        let news = format!("{caller_id} says that {topic} is published at {publishers:?}");
        // Only the first update is waited for.
        let _ = self.0.try_send(news);
        (SUCCESS, String::new(), 0)
    }
}

fn checked<T>((code, message, value): Status<T>) -> anyhow::Result<T> {
    anyhow::ensure!(code == SUCCESS, message);
    Ok(value)
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let address = std::env::args().nth(1).context("usage: rosmaster ADDRESS")?;
    let master = MasterClient::connect(address).await?;

    let gains = Value::from_iter([("p", 1.5), ("i", 0.25)]);
    checked(master.set_param(NODE, "/farcall/gains", gains).await?)?;
    println!("p is {:?}", checked(master.get_param(NODE, "/farcall/gains/p").await?)?);
    if let Err(missing) = checked(master.get_param(NODE, "/farcall/gains/d").await?) {
        println!("{missing}");
    }

    let (sender, mut updates) = mpsc::channel(1);
    let node = Server::new().service(NodeServer::new(Listener(sender))).bind("127.0.0.1:0").await?;
    let url = format!("http://{}/", node.local_addr().context("the node has no port")?);
    tokio::spawn(node.run());

    let (topic, topic_type) = ("/farcall/chatter", "std_msgs/String");
    checked(master.register_subscriber(NODE, topic, topic_type, &url).await?)?;
    checked(master.register_publisher(NODE, topic, topic_type, &url).await?)?;
    println!("{}", updates.recv().await.context("the node has stopped")?);
    checked(master.unregister_subscriber(NODE, topic, &url).await?)?;
    checked(master.unregister_publisher(NODE, topic, &url).await?)?;
    Ok(())
}
