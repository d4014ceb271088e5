//! What one end has decoded, as a line `name=value` for each simple value that is there.
//!
//! A double is its bits, an instant its milliseconds since 1970, and bytes are hexadecimal, so no
//! line depends on how a peer writes XML.

use super::lab::Sample;
use super::quirks::Changes;

/// What a server reports after the samples: a header block and a one-way call.
pub(super) const SERVERS_END: [&str; 3] = ["user=Zoë", "ticket=7", "line= fin ✓ "];

pub(super) fn of<'a>(samples: impl IntoIterator<Item = &'a Sample>) -> Vec<String> {
    let mut lines = Vec::new();
    let mut show = |name: &str, value: &dyn ToString| {
        let text = value.to_string().replace('\r', "\\r").replace('\n', "\\n");
        lines.push(format!("{name}={text}"));
    };
    for sample in samples {
        show("text", &sample.text);
        sample.note.iter().for_each(|note| show("note", note));
        show("flag", &sample.flag);
        show("small", &sample.small);
        show("big", &sample.big);
        show("huge", &sample.huge);
        sample.ratios.iter().for_each(|it| show("ratios", &format!("{:016x}", it.to_bits())));
        show("price", &sample.price);
        show("when", &sample.when.as_millisecond());
        show("day", &sample.day);
        show("blob", &format!("{:x}", sample.blob));
        show("colour", &format!("{:?}", sample.colour));
        sample.tags.iter().for_each(|tag| show("tags", tag));
        for part in sample.spare.iter().chain(&sample.parts) {
            show("name", &part.name);
            show("count", &part.count);
        }
        show("label", &sample.label);
    }
    lines
}

/// Asserts that `found` is `sent` but for the `changes`, each of which must apply.
#[track_caller]
pub(super) fn assert_same(what: &str, found: &[String], sent: &[String], changes: &[Changes]) {
    let changes = changes.concat();
    for (line, _) in &changes {
        assert!(sent.iter().any(|it| it == line), "{what}: `{line}` is never sent");
    }
    let changed = |line: &'_ String| match changes.iter().find(|(from, _)| from == line) {
        Some((_, to)) => to.map(String::from),
        None => Some(line.clone()),
    };
    let expected: Vec<_> = sent.iter().filter_map(changed).collect();
    let only_in = |one: &[String], other: &[String]| -> Vec<String> {
        let count = |lines: &[String], line: &String| lines.iter().filter(|it| *it == line).count();
        one.iter().filter(|line| count(one, line) > count(other, line)).cloned().collect()
    };
    let (missing, surplus) = (only_in(&expected, found), only_in(found, &expected));
    assert!(found == expected, "{what}:\nmissing {missing:?}\nsurplus {surplus:?}\nin {found:?}");
}
