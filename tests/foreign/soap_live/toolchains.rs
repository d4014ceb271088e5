//! Building the Java and C peers, each in a folder of its own.

use std::path::Path;

use tempfile::{TempDir, tempdir};
use tokio::process::Command;

use crate::support::{run, script};

const JARS: &str = "/usr/share/java";
/// These programs are too short to gain from the optimizing compiler.
const JVM: [&str; 3] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8"];

fn tool(folder: impl AsRef<Path>, name: &str) -> Command {
    let mut tool = Command::new(name);
    tool.current_dir(folder).env("JAVA_TOOL_OPTIONS", JVM.join(" "));
    tool
}

pub(super) fn java(folder: &TempDir, class: &str) -> Command {
    let mut java = Command::new("java");
    // With no handlers, it does not log about the parts of JAX-WS that Debian leaves out.
    java.current_dir(folder).args(JVM).arg("-Djava.util.logging.config.file=/dev/null");
    java.args(["-cp", &format!("{JARS}/jaxws-rt.jar:."), class]);
    java
}

async fn javac(folder: &TempDir, source: &str) {
    // The runtime's jar names others that Debian lacks, which is a warning.
    let apis = ["jws-api", "jaxb-api", "jaxws-api", "javax.xml.soap-api"];
    let class_path = apis.map(|api| format!("{JARS}/{api}.jar:")).concat() + ".";
    let sources = ["Report.java", source].map(|name| script("soap/java").join(name));
    let options = ["-Xlint:all", "-Werror", "-proc:none", "-d", ".", "-cp", &class_path];
    run(tool(folder, "javac").args(options).args(sources)).await;
}

pub(super) async fn jaxws_client(wsdl: &str, class: &str) -> TempDir {
    let folder = tempdir().unwrap();
    // To wsimport, a SOAP 1.2 port and headers outside the operation's message are extensions.
    let options = ["-extension", "-XadditionalHeaders", "-p", "lab", wsdl];
    let said = run(tool(&folder, "wsimport").args(options)).await;
    let mut warnings = said.lines().filter(|line| line.starts_with("[WARNING]"));
    assert!(warnings.all(|warning| warning.contains("SOAP 1.2")), "{said}");
    javac(&folder, &format!("{class}.java")).await;
    folder
}

pub(super) async fn jaxws_server(class: &str) -> TempDir {
    let folder = tempdir().unwrap();
    javac(&folder, &format!("{class}.java")).await;
    // Debian's runtime cannot make the wrapper classes itself.
    run(tool(&folder, "wsgen").args(["-cp", ".", &format!("peer.{class}")])).await;
    folder
}

/// Builds the program `peer` for the side `Client` or `Server`.
pub(super) async fn gsoap(wsdl: &str, side: &str) -> TempDir {
    let folder = tempdir().unwrap();
    let stubs = format!("soap{side}");
    run(tool(&folder, "wsdl2h").args(["-c", "-o", "lab.h", wsdl])).await;
    run(tool(&folder, "soapcpp2").args(["-c", "-x", "-I/usr/share/gsoap/import", "lab.h"])).await;
    // They must be those with which the library was built.
    let flags = run(Command::new("pkg-config").args(["--cflags", "--libs", "gsoap"])).await;
    let flags: Vec<_> = flags.split_whitespace().collect();
    run(tool(&folder, "gcc").args(["-c", "soapC.c", &format!("{stubs}.c")]).args(&flags)).await;
    let ours = ["report", &side.to_lowercase()].map(|name| script(&format!("soap/gsoap/{name}.c")));
    let options = ["-Wall", "-Wextra", "-Werror", "-isystem", ".", "-o", "peer"];
    let objects = ["soapC.o", &format!("{stubs}.o")];
    run(tool(&folder, "gcc").args(options).args(ours).args(objects).args(&flags)).await;
    folder
}
