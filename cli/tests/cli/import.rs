//! `farcall import`.

use crate::describe::zoo;
use crate::support::{farcall, serve, shop};

#[tokio::test]
async fn the_code_goes_to_a_file_or_the_output_and_a_failure_leaves_the_file() {
    let (files, wsdl, map) = zoo();
    let printed = farcall(&["import", &wsdl, "--map", &map]).await;
    assert!(
        printed.stdout.contains("pub trait Zoo") && printed.stdout.contains("pub struct Bird"),
        "{printed:?}"
    );

    let file = files.path().join("zoo.rs").display().to_string();
    assert_eq!(farcall(&["import", &wsdl, "--map", &map, "-o", &file]).await.status, 0);
    farcall(&["import", &wsdl, "-o", &file]).await.assert_fails(2, "--map");
    assert_eq!(std::fs::read_to_string(file).unwrap(), printed.stdout);
}

#[tokio::test]
async fn a_url_can_be_imported_in_part() {
    let wsdl = format!("http://{}/Shop?wsdl", serve(shop()).await);
    let code = farcall(&["import", &wsdl, "--only", "add,divide"]).await.stdout;
    assert!(
        code.contains("async fn divide(")
            && !code.contains("async fn echo(")
            && !code.contains("struct Order")
    );
    farcall(&["import", &wsdl, "--only", "ad"]).await.assert_fails(2, "did you mean \"add\"");
    farcall(&["import", "http://127.0.0.1:1/?wsdl"]).await.assert_fails(3, "127.0.0.1:1");
}
