//! Which fields and variants hold their value in a `Box`: the recursive and the large.

use farcall_core::schema::{EnumKind, Integer, Type, TypeId, XmlValue};
use rustc_hash::FxHashSet;

/// Clippy allows the variants of an enum to differ by this much.
const LARGEST_VARIANT: usize = 200;
/// It allows an error 128 bytes, its tag included.
const LARGEST_FAULT: usize = 96;
/// Values are built on the stack, and a vendor's struct may have hundreds of fields.
const LARGEST_FIELD: usize = 512;

/// The owner and the index of each member that is boxed.
pub(super) fn choose(types: &[Type], faults: &FxHashSet<TypeId>) -> FxHashSet<(TypeId, usize)> {
    let mut boxed = FxHashSet::default();
    let ids = || (0..types.len()).map(TypeId::new);
    let held = |id: TypeId, boxed: &FxHashSet<_>| -> Vec<(usize, TypeId)> {
        let members = members(&types[id.index()]).into_iter().enumerate();
        let inline = members.filter(|(index, _)| !boxed.contains(&(id, *index)));
        inline.map(|(index, ty)| (index, without_option(types, ty))).collect()
    };
    let cycles = |boxed: &FxHashSet<_>| {
        let targets = |id| held(id, boxed).into_iter().map(|(_, to)| to.index()).collect();
        components(&ids().map(targets).collect::<Vec<_>>())
    };
    // A box in a variant is the less in the way, since `From` hides it, so those come first.
    for in_enums in [true, false] {
        let component = cycles(&boxed);
        for id in ids().filter(|id| matches!(types[id.index()], Type::Enum(_)) == in_enums) {
            let recursive = |(_, to): &(_, TypeId)| component[to.index()] == component[id.index()];
            boxed.extend(held(id, &boxed).into_iter().filter(recursive).map(|(at, _)| (id, at)));
        }
    }
    let (component, mut order) = (cycles(&boxed), Vec::from_iter(ids()));
    order.sort_by_key(|id| component[id.index()]);
    let mut sizes = vec![0; types.len()];
    for id in order {
        let ty = &types[id.index()];
        let limit = match ty {
            _ if faults.contains(&id) => LARGEST_FAULT,
            Type::Enum(_) => LARGEST_VARIANT,
            _ => LARGEST_FIELD,
        };
        let members = members(ty).into_iter().enumerate().map(|(index, member)| {
            let inner = without_option(types, member);
            let size = sizes[inner.index()];
            let size = size + if inner == member { 0 } else { tag_size(size) };
            if size > limit {
                boxed.insert((id, index));
            }
            if boxed.contains(&(id, index)) { 16 } else { size }
        });
        sizes[id.index()] = size(ty, members);
    }
    boxed
}

/// The types of the fields of a struct, or of the variants of an enum that have content.
pub(super) fn members(ty: &Type) -> Vec<TypeId> {
    match ty {
        Type::Struct(record) => record.fields.iter().map(|field| field.ty).collect(),
        Type::Enum(choice) => choice.variants.iter().flat_map(|it| it.content).collect(),
        _ => Vec::new(),
    }
}

fn without_option(types: &[Type], id: TypeId) -> TypeId {
    if let Type::Option(inner) = types[id.index()] { inner } else { id }
}

/// No less than the size of a value on a 64-bit target.
fn size(ty: &Type, members: impl Iterator<Item = usize>) -> usize {
    match ty {
        Type::Struct(_) => members.sum::<usize>().next_multiple_of(16),
        Type::Enum(choice) if choice.xml.kind != EnumKind::Enumeration => {
            members.max().map_or(0, |largest| largest + tag_size(largest))
        }
        Type::Bool => 1,
        Type::Integer(Integer::I128 | Integer::U128) => 16,
        Type::Integer(_) | Type::F32 | Type::F64 => 8,
        Type::Bytes | Type::Xml(XmlValue::Hex) => 32,
        Type::Xml(XmlValue::Element) => 96,
        _ => 24,
    }
}

/// A tag takes as much as the value's alignment. What has 24 bytes holds a pointer, and needs none.
fn tag_size(size: usize) -> usize {
    if size == 24 { 0 } else { size.clamp(1, 16) }
}

/// A number for the strongly connected component of each node, and no lower than those that it
/// leads to. It is Kosaraju's algorithm, without recursion since a chain of types can be long.
fn components(edges: &[Vec<usize>]) -> Vec<usize> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (from, targets) in edges.iter().enumerate() {
        targets.iter().for_each(|&to| reversed[to].push(from));
    }
    let (mut finished, mut seen) = (Vec::new(), vec![false; edges.len()]);
    let mut waiting: Vec<_> = (0..edges.len()).map(|node| (node, false)).collect();
    while let Some((node, is_finished)) = waiting.pop() {
        if is_finished {
            finished.push(node);
        } else if !std::mem::replace(&mut seen[node], true) {
            waiting.push((node, true));
            waiting.extend(reversed[node].iter().map(|&next| (next, false)));
        }
    }
    let mut component = vec![usize::MAX; edges.len()];
    for (number, root) in finished.into_iter().rev().enumerate() {
        let mut waiting = vec![root];
        while let Some(node) = waiting.pop() {
            if component[node] == usize::MAX {
                component[node] = number;
                waiting.extend(&edges[node]);
            }
        }
    }
    component
}
