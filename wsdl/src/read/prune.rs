//! Leaves out the types that no operation reaches.

use std::mem;

use farcall_core::schema::{Schema, Type, TypeId, XmlValue};

/// Gives each of `services` those of `types` that any of them reaches, in their order.
pub(super) fn with_reached_types(mut services: Vec<Schema>, mut types: Vec<Type>) -> Vec<Schema> {
    let mut reached = vec![false; types.len()];
    let mut waiting: Vec<TypeId> = services.iter_mut().flat_map(roots).map(|id| *id).collect();
    while let Some(id) = waiting.pop() {
        if !mem::replace(&mut reached[id.index()], true) {
            waiting.extend(parts(&mut types[id.index()]).into_iter().map(|id| *id));
        }
    }
    let mut kept = Vec::new();
    let mut new_ids = Vec::new();
    for (ty, is_reached) in types.into_iter().zip(reached) {
        new_ids.push(TypeId::new(kept.len()));
        kept.extend(is_reached.then_some(ty));
    }
    for id in kept.iter_mut().flat_map(parts).chain(services.iter_mut().flat_map(roots)) {
        *id = new_ids[id.index()];
    }
    // A new schema, since what a codec derived from the old one has the old ids.
    let renew = |old: Schema| {
        let mut new = Schema::new(old.name);
        (new.doc, new.methods, new.xml, new.types) = (old.doc, old.methods, old.xml, kept.clone());
        new
    };
    services.into_iter().map(renew).collect()
}

fn roots(service: &mut Schema) -> impl Iterator<Item = &mut TypeId> {
    let headers = service.xml.headers.iter_mut().chain(&mut service.xml.reply_headers);
    let methods = service.methods.iter_mut().flat_map(|method| {
        [&mut method.params, &mut method.result].into_iter().chain(&mut method.error)
    });
    methods.chain(headers.map(|header| &mut header.ty))
}

/// The types directly within one that an import can have.
fn parts(ty: &mut Type) -> Vec<&mut TypeId> {
    match ty {
        Type::Option(item)
        | Type::List(item)
        | Type::Xml(XmlValue::Words(item) | XmlValue::Array { item, .. }) => vec![item],
        Type::Struct(record) => record.fields.iter_mut().map(|field| &mut field.ty).collect(),
        Type::Enum(choice) => {
            choice.variants.iter_mut().flat_map(|variant| &mut variant.content).collect()
        }
        _ => Vec::new(),
    }
}
