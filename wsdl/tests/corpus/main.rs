//! The importer against production WSDLs and the W3C's schema tests, which are kept outside the
//! project in the folder that `FARCALL_TEST_DATA` names.

mod vendors;

use std::path::PathBuf;

fn directory_in(variable: &str) -> PathBuf {
    let directory = std::env::var_os(variable);
    directory.unwrap_or_else(|| panic!("{variable} is not set: see .ci/run")).into()
}

fn test_data(path: &str) -> PathBuf {
    directory_in("FARCALL_TEST_DATA").join(path)
}

fn index<T: serde::de::DeserializeOwned>(folder: &str) -> Vec<T> {
    serde_json::from_slice(&std::fs::read(test_data(folder).join("index.json")).unwrap()).unwrap()
}
