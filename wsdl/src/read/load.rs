//! Follows the imports of a WSDL, and gathers what its documents define.

use std::collections::{HashMap, HashSet, VecDeque};

use indexmap::IndexMap;
use typed_arena::Arena;

use super::binding::addresses;
use super::definitions::Definitions;
use super::node::{ENCODING_11, ENCODING_12, Node, Scope, WSDL, XML, XSD};
use super::source::{MAX_BYTES, Refusal, Source};
use super::{Document, ImportError, Importer, Result, text};

const MAX_DOCUMENTS: usize = 2_000;

/// Read last, so that a WSDL's own copy counts.
const BUILT_IN: [&str; 3] = [
    include_str!("built_in/xml.xsd"),
    include_str!("built_in/xlink.xsd"),
    include_str!("built_in/apache.xsd"),
];

/// What nodes borrow from, while more documents are still being read.
pub(super) struct Arenas<'a> {
    pub(super) texts: &'a Arena<String>,
    pub(super) trees: &'a Arena<roxmltree::Document<'a>>,
    pub(super) scopes: &'a Arena<Scope<'a>>,
}

pub(super) struct Loader<'a, 'f> {
    importer: Importer<'f>,
    arenas: Arenas<'a>,
    definitions: Definitions<'a>,
    documents: Vec<Document>,
    /// The source and the root of each of `documents`.
    roots: Vec<(Source, Node<'a>)>,
    by_identity: HashMap<Source, usize>,
    /// Each document once for each namespace that it is read into.
    seen: HashSet<(usize, &'a str)>,
    waiting: VecDeque<(usize, Node<'a>)>,
    redefines: Vec<Node<'a>>,
    unmapped: IndexMap<String, Node<'a>>,
    bytes_left: usize,
}

impl<'a, 'f> Loader<'a, 'f> {
    pub(super) fn new(importer: Importer<'f>, arenas: Arenas<'a>) -> Self {
        Self {
            importer,
            arenas,
            definitions: Definitions::default(),
            documents: Vec::new(),
            roots: Vec::new(),
            by_identity: HashMap::new(),
            seen: HashSet::new(),
            waiting: VecDeque::new(),
            redefines: Vec::new(),
            unmapped: IndexMap::new(),
            bytes_left: MAX_BYTES,
        }
    }

    pub(super) fn load(mut self, entry: Source) -> Result<(Definitions<'a>, Vec<Document>)> {
        let index = self.open(entry, None)?;
        self.enqueue(index, None)?;
        while let Some((index, root)) = self.waiting.pop_front() {
            self.gather(index, root)?;
        }
        if let Some((_, first)) = self.unmapped.first() {
            let maps: String =
                self.unmapped.iter().map(|(url, _)| format!(" --map '{url}=FILE'")).collect();
            return Err(
                first.error(format_args!("an import is not fetched; save it and add{maps}"))
            );
        }
        // The innermost first, since a redefinition may itself be redefined.
        for node in self.redefines.iter().rev().flat_map(|redefine| redefine.children()) {
            self.definitions.redefine(node)?;
        }
        for text in BUILT_IN {
            let root = self.parse("a built-in schema", text)?;
            self.scoped(root, None)
                .children()
                .try_for_each(|node| self.definitions.define(node))?;
        }
        for Document { imports, .. } in &mut self.documents {
            imports.sort_by_key(|(range, _)| range.start);
            imports.dedup();
        }
        Ok((self.definitions, self.documents))
    }

    /// Reads the document that `import` names, unless that is done, and gives its index.
    fn open(&mut self, source: Source, import: Option<Node<'a>>) -> Result<usize> {
        let (identity, index) = (source.identity(), self.documents.len());
        if let Some(&index) = self.by_identity.get(&identity) {
            return Ok(index);
        }
        let location = source.location();
        let error = |message: String| match import {
            Some(import) => import.error(format_args!("{location}: {message}")),
            None => ImportError::new(&location, None, message),
        };
        if index == MAX_DOCUMENTS {
            return Err(error(format!("an import may have at most {MAX_DOCUMENTS} documents")));
        }
        let bytes = self.importer.read(&source).map_err(|cause| error(cause.to_string()))?;
        if bytes.len() > self.bytes_left {
            return Err(error(too_large()));
        }
        let text = farcall_codecs::xml_text(bytes).map_err(|cause| error(cause.to_string()))?;
        self.bytes_left -=
            text::expanded_len(&text, self.bytes_left).ok_or_else(|| error(too_large()))?;
        let texts = self.arenas.texts;
        let root = self.parse(texts.alloc(location.clone()), texts.alloc(text.clone()))?;
        let file = source.path().map(Into::into);
        self.documents.push(Document {
            location,
            file,
            text,
            imports: Vec::new(),
            addresses: Vec::new(),
        });
        self.roots.push((source, root));
        self.by_identity.insert(identity, index);
        Ok(index)
    }

    fn parse(&self, location: &'a str, text: &'a str) -> Result<Node<'a>> {
        let xml = self.arenas.trees.alloc(text::parse(text, location)?).root_element();
        let scope = Scope { location, text, ..Scope::default() };
        Ok(Node { xml, scope: self.arenas.scopes.alloc(scope) })
    }

    /// A `schema` or `definitions` in a scope of its own.
    fn scoped(&self, root: Node<'a>, including: Option<&'a str>) -> Node<'a> {
        let own = root.get("targetNamespace");
        let scope = Scope {
            namespace: own.or(including).unwrap_or_default(),
            is_chameleon: own.is_none(),
            qualifies_elements: root.get("elementFormDefault") == Some("qualified"),
            qualifies_attributes: root.get("attributeFormDefault") == Some("qualified"),
            ..*root.scope
        };
        Node { scope: self.arenas.scopes.alloc(scope), ..root }
    }

    fn enqueue(&mut self, index: usize, including: Option<&'a str>) -> Result<()> {
        let root = self.scoped(self.roots[index].1, including);
        match (root.tag_namespace(), root.tag()) {
            (WSDL, "definitions") | (XSD, "schema") => {}
            (_, "description") => return Err(root.error("WSDL 2.0 is not supported")),
            (_, tag) => {
                return Err(root.error(format_args!("<{tag}> is neither a WSDL nor a schema")));
            }
        }
        if self.seen.insert((index, root.scope.namespace)) {
            if root.scope.is_chameleon {
                let left = self.bytes_left.checked_sub(root.scope.text.len());
                self.bytes_left = left.ok_or_else(|| root.error(too_large()))?;
            }
            self.waiting.push_back((index, root));
        }
        Ok(())
    }

    /// Takes imports and schemas wherever they stand, since vendors misplace them.
    fn gather(&mut self, index: usize, parent: Node<'a>) -> Result<()> {
        for node in parent.elements() {
            match (node.tag_namespace(), node.tag()) {
                (WSDL | XSD, "documentation" | "annotation") => {}
                (WSDL, "types") => self.waiting.push_front((index, node)),
                (XSD, "schema") => self.waiting.push_back((index, self.scoped(node, None))),
                (WSDL | XSD, "import") => self.import(index, node, None)?,
                (WSDL | XSD, "include") => self.import(index, node, Some(node.scope.namespace))?,
                (XSD, "redefine") => {
                    self.redefines.push(node);
                    self.import(index, node, Some(node.scope.namespace))?;
                }
                (WSDL, "service") => {
                    self.documents[index].addresses.extend(node.all("port").flat_map(addresses));
                    self.definitions.define(node)?;
                }
                (WSDL | XSD, _) => self.definitions.define(node)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn import(&mut self, parent: usize, node: Node<'a>, including: Option<&'a str>) -> Result<()> {
        let attribute = if node.get("location").is_some() { "location" } else { "schemaLocation" };
        let Some(location) = node.get(attribute).filter(|location| !location.is_empty()) else {
            return Ok(());
        };
        let is_built_in =
            matches!(node.get("namespace"), Some(XML | XSD | WSDL | ENCODING_11 | ENCODING_12));
        match self.importer.resolve(&self.roots[parent].0, location) {
            Err(_) if is_built_in => {}
            Ok(_) if is_built_in && location.contains("://") => {}
            Ok(source) => {
                let index = self.open(source, Some(node))?;
                self.documents[parent].imports.extend(node.range_of(attribute).zip(Some(index)));
                self.enqueue(index, including)?;
            }
            Err(Refusal::Forbidden(message)) => return Err(node.error(message)),
            Err(Refusal::Unmapped(url)) => _ = self.unmapped.entry(url).or_insert(node),
        }
        Ok(())
    }
}

fn too_large() -> String {
    format!(
        "the documents of an import may hold at most {} MiB, entities included",
        MAX_BYTES >> 20
    )
}
