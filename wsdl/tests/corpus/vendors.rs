//! 36 WSDLs of real services. No address in them is ever called.

use std::collections::BTreeMap;

use farcall_wsdl::read::{Import, ImportError, Importer};

use crate::{index, test_data};

#[derive(serde::Deserialize)]
struct Vendor {
    name: String,
    entry: String,
    operations: usize,
    url_imports: BTreeMap<String, String>,
}

impl Vendor {
    fn import(&self) -> Result<Import, ImportError> {
        let folder = test_data("wsdl");
        let maps = self.url_imports.iter();
        maps.fold(Importer::new(), |importer, (url, file)| importer.map(url, folder.join(file)))
            .file(folder.join(&self.entry))
    }
}

#[test]
fn every_wsdl_imports_with_all_its_operations() {
    let vendors: Vec<Vendor> = index("wsdl");
    assert_eq!(vendors.len(), 36);
    let mut wrong = Vec::new();
    for vendor in vendors {
        let count =
            |import: Import| import.services.iter().map(|service| service.methods.len()).sum();
        let found = vendor.import().map(count);
        if found != Ok(vendor.operations) {
            wrong.push(format!("{} has {} operations: {found:?}", vendor.name, vendor.operations));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
