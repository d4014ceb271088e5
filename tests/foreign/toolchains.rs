//! Building Java and C peers, each in a folder of its own.

use std::path::Path;

use tempfile::TempDir;
use tokio::process::Command;

use crate::support::{run, script};

const JARS: &str = "/usr/share/java";
/// These programs are too short to gain from the optimizing compiler.
const JVM: [&str; 3] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8"];

pub(crate) fn tool(folder: impl AsRef<Path>, name: &str) -> Command {
    let mut tool = Command::new(name);
    tool.current_dir(folder).env("JAVA_TOOL_OPTIONS", JVM.join(" "));
    tool
}

pub(crate) fn java(folder: &TempDir, class: &str) -> Command {
    let mut java = Command::new("java");
    // With no handlers, it does not log about the parts of JAX-WS that Debian leaves out.
    java.current_dir(folder).args(JVM).arg("-Djava.util.logging.config.file=/dev/null");
    java.args(["-cp", &format!("{JARS}/jaxws-rt.jar:."), class]);
    java
}

/// Compiles a source, and the `Report.java` beside it.
pub(crate) async fn javac(folder: &TempDir, source: &str) {
    // The runtime's jar names others that Debian lacks, which is a warning.
    let apis = ["jws-api", "jaxb-api", "jaxws-api", "javax.xml.soap-api"];
    let class_path = apis.map(|api| format!("{JARS}/{api}.jar:")).concat() + ".";
    let sources = [script(source).with_file_name("Report.java"), script(source)];
    let options = ["-Xlint:all", "-Werror", "-proc:none", "-d", ".", "-cp", &class_path];
    run(tool(folder, "javac").args(options).args(sources)).await;
}

/// Builds the program `peer` of a gSOAP header, for the side `Client` or `Server`.
pub(crate) async fn build_gsoap(folder: &TempDir, header: &str, side: &str, sources: &[&str]) {
    let stubs = format!("soap{side}");
    run(tool(folder, "soapcpp2").args(["-c", "-x", "-I/usr/share/gsoap/import", header])).await;
    // They must be those with which the library was built.
    let flags = run(Command::new("pkg-config").args(["--cflags", "--libs", "gsoap"])).await;
    let flags: Vec<_> = flags.split_whitespace().collect();
    run(tool(folder, "gcc").args(["-c", "soapC.c", &format!("{stubs}.c")]).args(&flags)).await;
    let ours = sources.iter().map(|source| script(source));
    let options = ["-Wall", "-Wextra", "-Werror", "-isystem", ".", "-o", "peer"];
    let objects = ["soapC.o", &format!("{stubs}.o")];
    run(tool(folder, "gcc").args(options).args(ours).args(objects).args(&flags)).await;
}
