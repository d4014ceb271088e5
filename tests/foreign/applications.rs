//! The examples that drive real programs.

use std::process::Stdio;

use tokio::process::Command;

use crate::support::{example, free_port, run, start, wait_for_port};

#[tokio::test]
async fn supervisord_over_tcp_and_a_unix_socket() {
    let (directory, port) = (tempfile::tempdir().unwrap(), free_port());
    let settings = directory.path().join("supervisord.conf");
    // `cat` ends with its input, so it does not outlive a supervisord that is killed.
    let text = format!(
        "[supervisord]\nnodaemon = true\nsilent = true\nchildlogdir = %(here)s\n\
         logfile = %(here)s/log\npidfile = %(here)s/pid\n\
         [unix_http_server]\nfile = %(here)s/socket\n\
         [inet_http_server]\nport = 127.0.0.1:{port}\n\
         [rpcinterface:supervisor]\n\
         supervisor.rpcinterface_factory = supervisor.rpcinterface:make_main_rpcinterface\n\
         [program:idle]\ncommand = cat\nautostart = false\nstartsecs = 0\n"
    );
    std::fs::write(&settings, text).unwrap();
    let _supervisord = start(Command::new("supervisord").arg("-c").arg(&settings));
    wait_for_port(port).await;

    let tcp = format!("xmlrpc+http://127.0.0.1:{port}/RPC2");
    let socket = directory.path().join("socket").to_str().unwrap().replace('/', "%2F");
    let unix = format!("xmlrpc+http+unix://{socket}/RPC2");
    let mut pids = Vec::new();
    for (address, before) in [(&tcp, "idle was not running"), (&unix, "stopped idle")] {
        let printed = run(example("supervisor").args([address, "idle"])).await;
        let (text, pid) = printed.trim_end().rsplit_once(' ').unwrap();
        let state = "supervisord (API 3.0) is RUNNING\nidle is RUNNING with pid";
        assert_eq!(text, format!("{before}\n{state}"));
        pids.push(pid.parse::<u32>().unwrap());
    }
    assert_ne!(pids[0], pids[1]);

    let refused = example("supervisor").args([&tcp, "other"]).output().await.unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("no such program: BAD_NAME: other"));
}

#[tokio::test]
async fn rosmaster_answers_and_calls_back() {
    let (home, port) = (tempfile::tempdir().unwrap(), free_port());
    let mut rosmaster = Command::new("rosmaster");
    rosmaster.args(["--core", "-p", &port.to_string()]).stdout(Stdio::null());
    let _rosmaster = start(rosmaster.env("ROS_IP", "127.0.0.1").env("ROS_HOME", home.path()));
    wait_for_port(port).await;

    let printed = run(example("rosmaster").arg(format!("xmlrpc+http://127.0.0.1:{port}/"))).await;
    let expected = "p is Float(1.5)\nParameter [/farcall/gains/d] is not set\n\
                    /master says that /farcall/chatter is published at [\"http://127.0.0.1:";
    assert!(printed.starts_with(expected), "{printed}");
}
