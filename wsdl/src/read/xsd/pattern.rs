//! A text that matches a regular expression of XML Schema.

use regex_syntax::hir::{Class, Hir, HirKind};

use super::facets::MAX_SAMPLE_LEN;

/// A short match of `pattern`, of `min_length` characters if its repetitions can make up that many.
pub(super) fn sample(pattern: &str, min_length: usize) -> Option<String> {
    let hir = regex_syntax::parse(&translate(pattern)).ok()?;
    if hir.properties().minimum_len()?.max(min_length) > MAX_SAMPLE_LEN {
        return None;
    }
    let mut text = String::new();
    write(&hir, &mut 0, &mut text)?;
    let mut lacking = min_length.saturating_sub(text.chars().count());
    text.clear();
    write(&hir, &mut lacking, &mut text)?;
    Some(text)
}

/// The same expression in the syntax of the `regex` crate.
fn translate(pattern: &str) -> String {
    let mut translated = String::new();
    let mut class_depth = 0_usize;
    let mut chars = pattern.chars().peekable();
    while let Some(next) = chars.next() {
        match next {
            '\\' => match chars.next() {
                Some('i') => translated.push_str("[A-Za-z_:]"),
                Some('I') => translated.push_str("[^A-Za-z_:]"),
                Some('c') => translated.push_str(r"[A-Za-z0-9_:.\-]"),
                Some('C') => translated.push_str(r"[^A-Za-z0-9_:.\-]"),
                Some(class @ ('p' | 'P')) => {
                    let name: String = chars.by_ref().skip(1).take_while(|c| *c != '}').collect();
                    let name = if name == "IsBasicLatin" { "ASCII" } else { &name };
                    translated.push_str(&format!("\\{class}{{{name}}}"));
                }
                escaped => translated.extend(['\\'].into_iter().chain(escaped)),
            },
            '-' if class_depth > 0 && chars.peek() == Some(&'[') => translated.push_str("--"),
            '[' => {
                class_depth += 1;
                translated.push('[');
                translated.extend(chars.next_if_eq(&'^'));
            }
            ']' => {
                class_depth = class_depth.saturating_sub(1);
                translated.push(']');
            }
            '^' | '$' | '&' | '~' => translated.extend(['\\', next]),
            _ => translated.push(next),
        }
    }
    translated
}

/// Writes a match, and repeats what it may until no more characters are `lacking`.
fn write(hir: &Hir, lacking: &mut usize, text: &mut String) -> Option<()> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(str::from_utf8(&literal.0).ok()?),
        HirKind::Class(Class::Bytes(_)) => return None,
        HirKind::Class(Class::Unicode(class)) => {
            let has =
                |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
            // The digit 1 makes a valid day, month and positive number.
            let plain = ['a', '1', 'A'].into_iter().chain('!'..='~').find(has);
            text.push(plain.or_else(|| class.iter().last().map(|range| range.start()))?);
        }
        HirKind::Capture(group) => write(&group.sub, lacking, text)?,
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| write(part, lacking, text))?,
        HirKind::Alternation(branches) => {
            let is_empty = |branch: &&Hir| branch.properties().maximum_len() == Some(0);
            write(
                branches.iter().find(|branch| !is_empty(branch)).or(branches.first())?,
                lacking,
                text,
            )?;
        }
        HirKind::Repetition(repetition) => {
            // One match is written and then copied, so nested repetitions cost only their output.
            let mut once = String::new();
            write(&repetition.sub, &mut 0, &mut once)?;
            let len = once.chars().count().max(1);
            let min = repetition.min as usize;
            let spare = repetition.max.map_or(usize::MAX, |max| max as usize - min);
            let extra = lacking.div_ceil(len).min(spare);
            *lacking = lacking.saturating_sub(extra * len);
            if text.len() + (min + extra).checked_mul(once.len())? > MAX_SAMPLE_LEN {
                return None;
            }
            text.push_str(&once.repeat(min + extra));
        }
    }
    Some(())
}
