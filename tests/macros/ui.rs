//! The compiler's output for each mistake. `TRYBUILD=overwrite` writes the `.stderr` files afresh.

use std::fs;
use std::path::Path;

const MARK: &str = "// wrong";

#[test]
fn messages() {
    trybuild::TestCases::new().compile_fail("tests/macros/ui/*.rs");
}

/// Keeps an output that was written afresh from bringing in follow-on errors unseen.
#[test]
fn each_mistake_has_one_message_on_its_own_line() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/macros/ui");
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().unwrap() != "rs" {
            continue;
        }
        let source = fs::read_to_string(&path).unwrap();
        let marked = source.lines().zip(1..).filter(|(line, _)| line.ends_with(MARK));
        let marked: Vec<usize> = marked.map(|(_, number)| number).collect();

        let output = fs::read_to_string(path.with_extension("stderr")).unwrap();
        let messages = output.lines().zip(output.lines().skip(1));
        let mut reported: Vec<usize> = messages
            .filter(|(line, _)| line.starts_with("error") || line.starts_with("warning"))
            .map(|(_, place)| place.rsplit(':').nth(1).unwrap().parse().unwrap())
            .collect();
        reported.sort_unstable();
        assert_eq!(reported, marked, "{}", path.display());
    }
}
