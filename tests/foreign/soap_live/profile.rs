//! Our WSDL against the rules that WS-I Basic Profile 1.1 has for descriptions.

use std::path::Path;

use super::lab;
use crate::support::{python, run, script, test_data};

async fn broken_rules(wsdl: &Path) -> String {
    run(python().arg(script("soap/python/basic_profile.py")).arg(wsdl)).await.trim().into()
}

#[tokio::test]
async fn our_wsdl_breaks_no_rule() {
    let folder = lab::folder_with_wsdl().await;
    assert_eq!(broken_rules(&folder.path().join("lab.wsdl")).await, "");
}

#[tokio::test]
async fn the_check_tells_a_wsdl_that_does() {
    let encoded = test_data("wire/soap/gsoap-encoded-11.wsdl");
    assert_eq!(broken_rules(&encoded).await, "R2102 R2110 R2111 R2204 R2705 R2706 R2710 R2716");
}
