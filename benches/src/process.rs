//! One run: a server and a client, each a process of this program.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::load::Figures;
use crate::peers::Contender;
use crate::table::{ROWS, Row};

#[derive(Clone, Copy)]
pub enum Runtime {
    /// tokio's current-thread runtime, on a core of its own.
    Pinned,
    /// tokio's default runtime, on every core.
    MultiThread,
}

pub struct Role {
    row: &'static Row,
    contender: Contender,
    /// A client has the address of its server.
    server: Option<String>,
}

impl Role {
    pub fn from_arguments(arguments: &[String]) -> Result<Option<Self>> {
        let [flag, row, contender, server @ ..] = arguments else { return Ok(None) };
        if flag != "--role" {
            return Ok(None);
        }
        let (row, contender) =
            (&ROWS[row.parse::<usize>()?], Contender::ALL[contender.parse::<usize>()?]);
        Ok(Some(Self { row, contender, server: server.first().cloned() }))
    }

    pub fn play(self) -> Result<()> {
        let mut runtime = match self.row.runtime {
            Runtime::MultiThread => tokio::runtime::Builder::new_multi_thread(),
            Runtime::Pinned => {
                let cores = core_affinity::get_core_ids().unwrap_or_default();
                let core = cores
                    .get(usize::from(self.server.is_some()))
                    .context("two cores are needed")?;
                ensure!(core_affinity::set_for_current(*core), "cannot pin a process to a core");
                tokio::runtime::Builder::new_current_thread()
            }
        };
        let runtime = runtime.enable_all().build()?;
        let Some(server) = self.server else { return runtime.block_on(self.contender.serve()) };
        let Figures { rate, p50_micros, p99_micros } =
            runtime.block_on(self.contender.load(&server, self.row))?;
        println!("{rate} {p50_micros} {p99_micros}");
        Ok(())
    }
}

pub fn measure(row: usize, contender: usize) -> Result<Figures> {
    let start = |server: Option<&str>| -> Result<(Process, String)> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["--role", &row.to_string(), &contender.to_string()]).args(server);
        let mut process = Process(command.stdout(Stdio::piped()).spawn()?);
        let output = BufReader::new(process.0.stdout.take().context("it is piped")?);
        Ok((process, output.lines().next().context("a process of the run failed")??))
    };
    let (_server, address) = start(None)?;
    let (_client, figures) = start(Some(&address))?;
    let figures = figures.split(' ').map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    Ok(Figures { rate: figures[0], p50_micros: figures[1], p99_micros: figures[2] })
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
