//! Lines of Rust, and the only ways in which the text of a WSDL gets into them.

use std::fmt::{Display, Write};

const WIDTH: usize = 100;
const INDENT: &str = "    ";

/// `Code::line` with the arguments of `format!`.
macro_rules! emit {
    ($code:expr, $($format:tt)*) => { $code.line(format_args!($($format)*)) };
}
pub(super) use emit;

#[derive(Default)]
pub(super) struct Code {
    text: String,
    depth: usize,
}

impl Code {
    pub(super) fn finish(self) -> String {
        self.text
    }

    pub(super) fn line(&mut self, line: impl Display) {
        self.text.extend(std::iter::repeat_n(INDENT, self.depth));
        writeln!(self.text, "{line}").expect("a string takes any text");
    }

    /// An empty line, unless a block has just begun.
    pub(super) fn gap(&mut self) {
        if !self.text.ends_with("{\n") {
            self.text.push('\n');
        }
    }

    pub(super) fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.depth += 1;
        write(self);
        self.depth -= 1;
    }

    pub(super) fn block(&mut self, head: impl Display, write: impl FnOnce(&mut Self)) {
        emit!(self, "{head} {{");
        self.indented(write);
        self.line('}');
    }

    /// `items` between `open` and `close`, on one line if they fit.
    pub(super) fn list(&mut self, open: &str, items: &[String], close: &str) {
        let line = format!("{open}{}{close}", items.join(", "));
        if line.len() <= self.room() {
            return self.line(line);
        }
        self.line(open.trim_end());
        self.indented(|code| items.iter().for_each(|item| emit!(code, "{item},")));
        self.line(close.trim_start());
    }

    /// A doc comment that shows `text` and does nothing else: it has no code block, link or HTML.
    pub(super) fn doc(&mut self, text: &str) {
        let width = self.room() - "/// ".len();
        for (index, paragraph) in paragraphs(text).iter().enumerate() {
            if index > 0 {
                self.line("///");
            }
            let mut line = String::new();
            for word in paragraph {
                if !line.is_empty() && line.len() + word.len() >= width {
                    emit!(self, "/// {}", std::mem::take(&mut line));
                }
                line += &if line.is_empty() { as_first_word(word) } else { format!(" {word}") };
            }
            emit!(self, "/// {line}");
        }
    }

    fn room(&self) -> usize {
        WIDTH - self.depth * INDENT.len()
    }
}

/// Each as escaped words. An item of a list is a paragraph too.
fn paragraphs(text: &str) -> Vec<Vec<String>> {
    let mut paragraphs = vec![Vec::new()];
    for line in text.lines().map(str::trim) {
        if line.is_empty() || line.starts_with("- ") || line.starts_with("* ") {
            paragraphs.push(Vec::new());
        }
        let words = line.split_whitespace().map(as_word).filter(|word| !word.is_empty());
        paragraphs.last_mut().expect("there is always one").extend(words);
    }
    paragraphs.retain(|words| !words.is_empty());
    paragraphs
}

fn as_word(word: &str) -> String {
    let chars: Vec<char> = word.chars().filter(|it| is_visible(*it)).collect();
    // As code an address is no link, and rustdoc does not ask for it to be made one.
    if String::from_iter(&chars).contains("://") {
        return format!("`{}`", String::from_iter(chars).replace('`', "'"));
    }
    let mut escaped = String::new();
    for (index, &it) in chars.iter().enumerate() {
        let is_letter = |at: usize| chars.get(at).is_some_and(|it| it.is_alphanumeric());
        let is_within_word = is_letter(index.wrapping_sub(1)) && is_letter(index + 1);
        if "\\`*[]<>#|~&".contains(it) || (it == '_' && !is_within_word) {
            escaped.push('\\');
        }
        escaped.push(it);
    }
    escaped
}

/// At the start of a line, these would begin a list or underline a heading.
fn as_first_word(word: &str) -> String {
    let (number, rest) = word.split_at(word.bytes().take_while(u8::is_ascii_digit).count());
    match rest {
        "." | ")" => format!("{number}\\{rest}"),
        _ if word.starts_with(['-', '+', '=', ':']) => format!("\\{word}"),
        _ => word.into(),
    }
}

/// False for controls, and for what hides or reorders text, which rustc and clippy refuse.
fn is_visible(it: char) -> bool {
    // After a first character, `escape_debug` leaves combining marks alone.
    it.is_ascii_graphic() || it == ' ' || format!("a{it}").escape_debug().count() == 2
}

/// A string literal on one line.
pub(super) fn literal(text: &str) -> String {
    format!("{text:?}")
}

/// A string literal that keeps its lines, and is raw where that is safe.
pub(super) fn long_literal(text: &str) -> String {
    let is_plain = text.chars().all(|it| it == '\n' || it == '\t' || is_visible(it));
    let mut fences = (1..=4).map(|count| "#".repeat(count));
    match fences.find(|fence| !text.contains(&format!("\"{fence}"))) {
        Some(fence) if is_plain => format!("r{fence}\"{text}\"{fence}"),
        _ => {
            let escaped = |line| {
                let line = literal(line);
                line[1..line.len() - 1].to_owned()
            };
            format!("\"{}\"", text.split('\n').map(escaped).collect::<Vec<_>>().join("\n"))
        }
    }
}
