//! Code generated from foreign WSDLs, as the client and as the server of the stacks that made them.
//!
//! The service is `Depot`, in `peers/depot`. In `wsdl` is what `wsgen -wsdl` and `soapcpp2` make of
//! it, and a WSDL written by hand for PHP; in `rust` is what our generator makes of those. Each end
//! reports the parcel or the fault that it has decoded.

mod depot;
mod gsoap;
mod jaxws;
mod php;

use std::path::{Path, PathBuf};
use std::{env, fs};

use farcall_wsdl::read::Importer;
use farcall_wsdl::rust::Generator;

fn checked_in(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/foreign/generated").join(path)
}

#[test]
fn the_code_is_what_is_checked_in() {
    for style in ["Document", "Rpc", "Mtom", "Gsoap", "Php"] {
        let import = Importer::new().file(checked_in(&format!("wsdl/{style}.wsdl"))).unwrap();
        let code = Generator::new(&import).generate();
        let path = checked_in(&format!("rust/{}.rs", style.to_lowercase()));
        if env::var_os("FARCALL_BLESS").is_some() {
            fs::write(&path, &code).unwrap();
        }
        let expected = fs::read_to_string(path).unwrap();
        assert!(code.lines().eq(expected.lines()), "{style} differs: set FARCALL_BLESS=1");
    }
}
