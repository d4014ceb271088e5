//! Restarts a program under supervisord, whose XML-RPC interface a trait describes.
//!
//! ```sh
//! cargo run --example supervisor -- xmlrpc+http://127.0.0.1:9001/RPC2 web
//! cargo run --example supervisor -- xmlrpc+http+unix://%2Frun%2Fsupervisor.sock/RPC2 web
//! ```

use farcall::codec::Batch;
use farcall::{CallError, Stub};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct State {
    statename: String,
}

/// The members that we want. The others are ignored.
#[derive(Serialize, Deserialize)]
struct Process {
    name: String,
    statename: String,
    pid: u32,
}

/// The faults that we act on. Any other is a `CallError::Call` with its code and text.
#[derive(Serialize, Deserialize)]
enum Refusal {
    BadName(String),
    NotRunning,
}

#[farcall::service(
    name = "supervisor",
    rename_all = "camelCase",
    fault_codes(BadName = 10, NotRunning = 70)
)]
trait Supervisor {
    #[farcall(name = "getAPIVersion", idempotent)]
    async fn get_api_version(&self) -> String;

    #[farcall(idempotent)]
    async fn get_state(&self) -> State;

    #[farcall(idempotent)]
    async fn get_all_process_info(&self) -> Vec<Process>;

    /// Without `wait`, supervisord's own default applies: it waits.
    async fn start_process(&self, name: &str, wait: Option<bool>) -> Result<(), Refusal>;

    async fn stop_process(&self, name: &str, wait: Option<bool>) -> Result<(), Refusal>;
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let [_, address, program] = &Vec::from_iter(std::env::args())[..] else {
        anyhow::bail!("usage: supervisor ADDRESS PROGRAM");
    };
    let supervisor = SupervisorClient::connect(address).await?;

    match supervisor.stop_process(program, None).await {
        Ok(()) => println!("stopped {program}"),
        Err(CallError::Service(Refusal::NotRunning)) => println!("{program} was not running"),
        Err(CallError::Service(Refusal::BadName(text))) => anyhow::bail!("no such program: {text}"),
        Err(other) => return Err(other.into()),
    }
    supervisor.start_process(program, None).await?;

    // These three go as one `system.multicall`.
    let together = supervisor.with_layer(Batch);
    let (version, state, processes) = tokio::try_join!(
        together.get_api_version(),
        together.get_state(),
        together.get_all_process_info(),
    )?;
    println!("supervisord (API {version}) is {}", state.statename);
    for Process { name, statename, pid } in processes {
        println!("{name} is {statename} with pid {pid}");
    }
    Ok(())
}
