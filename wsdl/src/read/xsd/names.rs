//! Names that XML keeps apart by namespace or place, made distinct for serde.

use farcall_core::schema::{Field, XmlPlace};
use rustc_hash::FxHashMap;

/// The names that are taken, each with the last number that was put after it.
#[derive(Default)]
pub(in crate::read) struct UniqueNames(FxHashMap<String, usize>);

impl UniqueNames {
    /// `name`, or if that is taken `name_2`, `name_3` and so on.
    pub(in crate::read) fn claim(&mut self, name: &str) -> String {
        let mut unique = name.to_owned();
        while self.0.contains_key(&unique) {
            let number = self.0.get_mut(name).expect("the plain name is tried first");
            *number += 1;
            unique = format!("{name}_{number}");
        }
        self.0.insert(unique.clone(), 1);
        unique
    }
}

/// Elements keep their names before attributes do, and those before the names that we made up.
pub(super) fn make_unique(fields: &mut [Field]) {
    let mut names = UniqueNames::default();
    for place in [XmlPlace::Element, XmlPlace::Attribute, XmlPlace::Text, XmlPlace::Group] {
        for field in fields.iter_mut().filter(|field| field.xml.place == place) {
            let unique = names.claim(&field.name);
            let plain = std::mem::replace(&mut field.name, unique);
            if plain != field.name && matches!(place, XmlPlace::Element | XmlPlace::Attribute) {
                field.xml.name.get_or_insert(plain);
            }
        }
    }
}
