//! Building the Java and C peers of `Lab`.

use tempfile::{TempDir, tempdir};

use crate::support::run;
use crate::toolchains::{build_gsoap, javac, tool};

pub(super) async fn jaxws_client(wsdl: &str, class: &str) -> TempDir {
    let folder = tempdir().unwrap();
    // To wsimport, a SOAP 1.2 port and headers outside the operation's message are extensions.
    let options = ["-extension", "-XadditionalHeaders", "-p", "lab", wsdl];
    let said = run(tool(&folder, "wsimport").args(options)).await;
    let mut warnings = said.lines().filter(|line| line.starts_with("[WARNING]"));
    assert!(warnings.all(|warning| warning.contains("SOAP 1.2")), "{said}");
    javac(&folder, &format!("soap/java/{class}.java")).await;
    folder
}

pub(super) async fn jaxws_server(class: &str) -> TempDir {
    let folder = tempdir().unwrap();
    javac(&folder, &format!("soap/java/{class}.java")).await;
    // Debian's runtime cannot make the wrapper classes itself.
    run(tool(&folder, "wsgen").args(["-cp", ".", &format!("peer.{class}")])).await;
    folder
}

/// Builds the program `peer` for the side `Client` or `Server`.
pub(super) async fn gsoap(wsdl: &str, side: &str) -> TempDir {
    let folder = tempdir().unwrap();
    run(tool(&folder, "wsdl2h").args(["-c", "-o", "lab.h", wsdl])).await;
    let main = format!("soap/gsoap/{}.c", side.to_lowercase());
    build_gsoap(&folder, "lab.h", side, &["soap/gsoap/report.c", &main]).await;
    folder
}
