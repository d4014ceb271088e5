//! Putting the value that an element refers to in that element's place.
//!
//! The result is a message with no references, so the one decoder reads it, and the limits on size
//! and nesting hold for what the references stand for.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use farcall_core::Limits;
use memchr::memmem;

use super::ENCODINGS;
use crate::soap::envelope::Body;
use crate::xml::{self, Attribute, Error, Reader, Result, quoted};

/// How deep the children of the Body are.
const IN_BODY: usize = 3;

/// `text` with its references followed, if it is encoded and has any. It has been read up to
/// `body`, and may grow to `most_bytes`.
#[inline]
pub(in crate::soap) fn resolved(
    text: &str,
    body: &Body<'_>,
    is_known_encoded: bool,
    (limits, most_bytes): (&Limits, usize),
) -> Result<Option<String>> {
    let has = |word: &str| memmem::find(text.as_bytes(), word.as_bytes()).is_some();
    let has_a_sign = || {
        body.reader.attributes().iter().any(|attribute| attribute.local == "encodingStyle")
            || body.reader.scope().namespaces().any(|namespace| ENCODINGS.contains(&namespace))
    };
    // In a literal message `href` is an attribute like any other.
    if !(is_known_encoded || has_a_sign() && has("encodingStyle")) || !has("ref") {
        return Ok(None);
    }
    let graph = Graph::of(text, limits)?;
    if graph.marks.iter().all(|mark| mark.target.is_none()) {
        return Ok(None);
    }
    let copies = vec![Copied::No; graph.marks.len()];
    let mut writer = Writer { graph: &graph, text, out: String::new(), copies, most_bytes };
    writer.copy(0..text.len(), limits.nesting()).map(|()| Some(writer.out))
}

/// An element that has an id, or refers to one.
struct Mark<'a> {
    whole: Range<usize>,
    content: Range<usize>,
    tag: &'a str,
    /// Less those that make the graph.
    attributes: Vec<Attribute<'a>>,
    /// The innermost declaration that is in force.
    scope: Option<usize>,
    refers_to: Option<String>,
    /// The mark whose value it gets. One that is referred to gets its own, less its id.
    target: Option<usize>,
    /// It stands in the Body only to be referred to.
    is_independent: bool,
}

struct Declaration<'a> {
    prefix: &'a str,
    namespace: Cow<'a, str>,
    outer: Option<usize>,
}

#[derive(Default)]
struct Graph<'a> {
    /// In the order in which they start.
    marks: Vec<Mark<'a>>,
    declarations: Vec<Declaration<'a>>,
    /// `None` for an id that is given twice.
    ids: HashMap<String, Option<usize>>,
    /// The children of the Body that have an id, and what each says about being a root.
    in_body: Vec<(usize, Option<bool>)>,
}

impl<'a> Graph<'a> {
    fn of(text: &'a str, limits: &Limits) -> Result<Self> {
        let (mut graph, mut reader) = (Self::default(), Reader::new(text, limits));
        let (mut open, mut is_in_body) = (Vec::<(Option<usize>, Option<usize>)>::new(), false);
        let mut entered = Some(reader.root()?);
        while entered.is_some() || !open.is_empty() {
            if let Some(local) = entered {
                is_in_body =
                    if reader.depth() == IN_BODY - 1 { local == "Body" } else { is_in_body };
                let scope = graph.declare(&reader, open.last().and_then(|(scope, _)| *scope));
                open.push((scope, graph.mark(text, &reader, scope, is_in_body)?));
            } else if let Some((_, Some(mark))) = open.pop() {
                let (mark, end) = (&mut graph.marks[mark], reader.position());
                let content = &text[mark.content.start..end];
                (mark.content.end, mark.whole.end) =
                    (mark.content.start + content.rfind('<').unwrap_or(0), end);
            }
            entered = if open.is_empty() { None } else { reader.step()?.1 };
        }
        graph.link().map(|()| graph)
    }

    fn declare(&mut self, reader: &Reader<'a>, mut outer: Option<usize>) -> Option<usize> {
        for (prefix, namespace) in reader.declared() {
            self.declarations.push(Declaration { prefix, namespace: namespace.clone(), outer });
            outer = Some(self.declarations.len() - 1);
        }
        outer
    }

    /// Notes the element that `reader` has just entered, if it is a part of the graph.
    fn mark(
        &mut self,
        text: &'a str,
        reader: &Reader<'a>,
        scope: Option<usize>,
        is_in_body: bool,
    ) -> Result<Option<usize>> {
        let (mut id, mut refers_to, mut is_root, mut attributes) = (None, None, None, Vec::new());
        for attribute in reader.attributes() {
            let namespace = reader.namespace_of_attribute(attribute).unwrap_or_default();
            let (is_ours, value) = (ENCODINGS.contains(&namespace), attribute.value.trim_ascii());
            match attribute.local {
                "id" if is_ours || namespace.is_empty() => id = Some(value),
                "href" if namespace.is_empty() && value.starts_with('#') => refers_to = Some(value),
                "ref" if is_ours => refers_to = Some(value),
                "root" if is_ours => is_root = Some(matches!(value, "1" | "true")),
                _ => attributes.push(attribute.clone()),
            }
        }
        let index = self.marks.len();
        match (id, refers_to) {
            (None, None) => return Ok(None),
            (Some(id), Some(_)) => {
                return Err(Error::new(format_args!(
                    "{} is both a value and a reference",
                    quoted(id)
                )));
            }
            (Some(id), None) => {
                self.ids.entry(id.into()).and_modify(|mark| *mark = None).or_insert(Some(index));
                if is_in_body && reader.depth() == IN_BODY {
                    self.in_body.push((index, is_root));
                }
            }
            (None, Some(_)) => {}
        }
        let end = reader.position();
        self.marks.push(Mark {
            whole: text[..end].rfind('<').unwrap_or(0)..end,
            content: end..end,
            tag: reader.tag(),
            attributes,
            scope,
            refers_to: refers_to.map(|id| id.trim_start_matches('#').into()),
            target: None,
            is_independent: false,
        });
        Ok(Some(index))
    }

    fn link(&mut self) -> Result<()> {
        for index in 0..self.marks.len() {
            let Some(id) = self.marks[index].refers_to.take() else { continue };
            let refuse = |how| Error::new(format_args!("{how} has the id {}", quoted(&id)));
            let target = self.ids.get(&id).ok_or_else(|| refuse("no element"))?;
            let target = target.ok_or_else(|| refuse("more than one element"))?;
            (self.marks[index].target, self.marks[target].target) = (Some(target), Some(target));
        }
        for &(index, is_root) in &self.in_body {
            let mark = &mut self.marks[index];
            mark.is_independent = is_root.map_or(mark.target.is_some(), |is_root| !is_root);
        }
        Ok(())
    }

    fn scope(&self, innermost: Option<usize>) -> impl Iterator<Item = &Declaration<'a>> {
        let at = |index: Option<usize>| index.map(|index| &self.declarations[index]);
        std::iter::successors(at(innermost), move |declaration| at(declaration.outer))
    }

    /// The prefixes that are declared for only one of two elements, or that `from` declares itself.
    fn differing(&self, from: &Mark<'_>, to: &Mark<'_>, text: &str) -> Vec<&'a str> {
        let (mut one, mut other, mut prefixes) = (from.scope, to.scope, Vec::new());
        while one != other {
            let later = if one > other { &mut one } else { &mut other };
            let declaration = &self.declarations[later.expect("it is the greater")];
            prefixes.push(declaration.prefix);
            *later = declaration.outer;
        }
        // Its start tag is written anew, so what that declared must be declared again.
        let own = text[from.whole.start..from.content.start].matches("xmlns").count();
        prefixes.extend(self.scope(from.scope).take(own).map(|declaration| declaration.prefix));
        prefixes.sort_unstable();
        prefixes.dedup();
        prefixes
    }

    fn namespace(&self, mark: &Mark<'_>, prefix: &str) -> Option<&str> {
        let found = self.scope(mark.scope).find(|declaration| declaration.prefix == prefix);
        found.map(|declaration| &*declaration.namespace)
    }
}

/// Whether the content of a mark has been written, and where.
#[derive(Clone)]
enum Copied {
    No,
    Begun,
    At(Range<usize>),
}

struct Writer<'g, 'a> {
    graph: &'g Graph<'a>,
    text: &'a str,
    out: String,
    copies: Vec<Copied>,
    most_bytes: usize,
}

impl Writer<'_, '_> {
    fn copy(&mut self, Range { mut start, end }: Range<usize>, levels: u16) -> Result<()> {
        let marks = &self.graph.marks;
        let mut next = marks.partition_point(|mark| mark.whole.start < start);
        while let Some(mark) = marks.get(next).filter(|mark| mark.whole.start < end) {
            next += 1;
            if mark.target.is_none() && !mark.is_independent {
                continue;
            }
            self.push(&self.text[start..mark.whole.start])?;
            if let Some(target) = mark.target.filter(|_| !mark.is_independent) {
                self.replace(mark, target, levels)?;
            }
            start = mark.whole.end;
            next = marks.partition_point(|mark| mark.whole.start < start);
        }
        self.push(&self.text[start..end])
    }

    /// Writes `from` with the attributes and the content of the mark at `target`.
    fn replace(&mut self, from: &Mark<'_>, target: usize, levels: u16) -> Result<()> {
        let (graph, to) = (self.graph, &self.graph.marks[target]);
        let mut tag = format!("<{}", from.tag).into_bytes();
        for prefix in graph.differing(from, to, self.text) {
            match (prefix, graph.namespace(to, prefix)) {
                ("", found) => {
                    xml::write_named_attribute(&mut tag, "", "xmlns", found.unwrap_or(""))?
                }
                (_, found) => {
                    let found = found.or(graph.namespace(from, prefix)).unwrap_or_default();
                    xml::write_named_attribute(&mut tag, "xmlns", prefix, found)?;
                }
            }
        }
        // An item of a sparse array keeps its own position.
        let own = from.attributes.iter().filter(|it| it.local == "position");
        for it in own.chain(to.attributes.iter().filter(|it| it.local != "position")) {
            xml::write_named_attribute(&mut tag, it.prefix, it.local, &it.value)?;
        }
        tag.push(b'>');
        self.push(str::from_utf8(&tag).expect("only text was written"))?;
        match std::mem::replace(&mut self.copies[target], Copied::Begun) {
            Copied::Begun => return Err(Error::new("a value refers to itself, so it has no end")),
            Copied::At(range) => {
                self.check_room(range.len())?;
                self.out.extend_from_within(range.clone());
                self.copies[target] = Copied::At(range);
            }
            Copied::No => {
                let too_deep = "references nest deeper than the limit (Limits::with_nesting)";
                let levels = levels.checked_sub(1).ok_or_else(|| Error::over_a_limit(too_deep))?;
                let start = self.out.len();
                self.copy(to.content.clone(), levels)?;
                self.copies[target] = Copied::At(start..self.out.len());
            }
        }
        ["</", from.tag, ">"].into_iter().try_for_each(|part| self.push(part))
    }

    fn push(&mut self, text: &str) -> Result<()> {
        self.check_room(text.len()).map(|()| self.out.push_str(text))
    }

    fn check_room(&self, more: usize) -> Result<()> {
        if self.out.len() + more <= self.most_bytes {
            return Ok(());
        }
        Err(Error::over_a_limit(format_args!(
            "with its references followed, the message is over the limit of {} bytes",
            self.most_bytes
        )))
    }
}
