//! Finds a WSDL in the test data. No address in it is ever called.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use farcall_wsdl::read::{Import, Importer};

#[derive(serde::Deserialize)]
struct Vendor {
    name: String,
    entry: String,
    url_imports: BTreeMap<String, String>,
}

/// The WSDL that `FARCALL_VENDOR` names, cut down to the operation in `FARCALL_ONLY` if that is set.
pub(crate) fn import() -> Result<Import, Box<dyn std::error::Error + Send + Sync>> {
    let variable = |name| env::var(name).map_err(|_| format!("{name} is not set: use ./run"));
    let (data, name) = (variable("FARCALL_TEST_DATA")?, variable("FARCALL_VENDOR")?);
    let folder = Path::new(&data).join("wsdl");
    let vendors: Vec<Vendor> = serde_json::from_slice(&fs::read(folder.join("index.json"))?)?;
    let vendor = vendors.iter().find(|it| it.name == name).ok_or("index.json has no such name")?;
    let map = |importer: Importer<'static>, (url, file)| importer.map(url, folder.join(file));
    let import =
        vendor.url_imports.iter().fold(Importer::new(), map).file(folder.join(&vendor.entry))?;
    match variable("FARCALL_ONLY") {
        Ok(operation) => Ok(import.only(&[operation])?),
        Err(_) => Ok(import),
    }
}
