//! The generator's output. `tests/generated` of the `farcall` crate compiles and calls it.

use std::path::{Path, PathBuf};

use farcall_wsdl::read::{Import, Importer};
use farcall_wsdl::rust::Generator;

fn checked_in(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/generated").join(file)
}

fn library() -> Import {
    Importer::new().file(checked_in("library.wsdl")).unwrap()
}

#[test]
fn the_code_is_what_is_checked_in() {
    let (code, path) = (Generator::new(&library()).generate(), checked_in("library.rs"));
    if std::env::var_os("FARCALL_BLESS").is_some() {
        std::fs::write(&path, &code).unwrap();
    }
    let expected = std::fs::read_to_string(path).unwrap();
    assert!(code.lines().eq(expected.lines()), "set FARCALL_BLESS=1, and review the difference");
}

#[test]
fn what_is_not_asked_for_is_left_out() {
    let import = library().only(&["UpdateMember"]).unwrap();
    let code = Generator::new(&import).context(false).embed_wsdl(false).generate();
    assert!(code.contains("async fn update_member(&self, request: UpdateMemberRequest)"), "{code}");
    assert!(!code.contains("Book") && !code.contains("<definitions"), "{code}");
}
