//! Saying which type stands in the way of a proof.

use super::graph::{Graph, Place};
use super::sample::Kind;

impl Graph {
    /// The node of the latest root, if every type in it is known and has a sample.
    pub(super) fn complete_top(&self) -> Result<usize, String> {
        let nodes = self.reached.iter().copied();
        let is_open = |node: &usize| matches!(self.nodes[*node].kind, Kind::Any | Kind::Identifier);
        if let Some(node) = nodes.clone().find(is_open) {
            return Err(self.blame(node, "needs a format that describes its values"));
        }
        // The last is the innermost, and so the cause.
        if let Some(node) = nodes.clone().rfind(|node| self.nodes[*node].samples.is_empty()) {
            return Err(self.blame(node, "takes none of the test values"));
        }
        self.reached.first().copied().ok_or_else(|| "a type reads nothing".into())
    }

    pub(super) fn blame(&self, node: usize, fault: &str) -> String {
        self.blame_at(node, self.nodes[node].parent, fault)
    }

    /// `` `Decimal` in `Order.price` `` and what is wrong with it.
    pub(super) fn blame_at(&self, node: usize, at: Option<Place>, fault: &str) -> String {
        let name = self.rust_name(node);
        let mut around = std::iter::successors(at, |place| self.nodes[place.node].parent);
        let named = around.find_map(|Place { node, part }| {
            Some((self.rust_name(node), self.nodes[node].parts[part].names.first()?))
        });
        match named {
            Some((owner, part)) => format!("`{name}` in `{owner}.{part}` {fault}"),
            None => format!("`{name}` {fault}"),
        }
    }

    /// The type's name without module paths.
    fn rust_name(&self, node: usize) -> String {
        let request = &self.nodes[node].request;
        if let Kind::Struct(name, _) | Kind::Enum(name, _) = request.kind
            && !name.is_empty()
        {
            return name.into();
        }
        // Under `#[serde(with)]` the seed makes a wrapper that the derive wrote.
        let maker =
            if request.seed.makes.contains("::__") { request.visitor } else { request.seed };
        let words = maker.makes.split_inclusive(['<', '(', '[', ' ']);
        words.filter_map(|word| word.rsplit("::").next()).collect()
    }
}
