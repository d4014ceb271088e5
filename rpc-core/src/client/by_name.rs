//! The schemas of calls by name, kept so that a result type is not traced for every call.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock};

use serde::de::DeserializeOwned;

use crate::schema::{MethodBuilder, Schema, SchemaBuilder};

/// Names can come from anywhere, so past this many for one result type we start afresh.
const MOST_NAMES: usize = 1024;

static SCHEMAS: RwLock<BTreeMap<TypeId, BTreeMap<String, Arc<Schema>>>> =
    RwLock::new(BTreeMap::new());

/// A schema whose one method has this full name, takes anything and returns `T`.
pub(super) fn schema<T: DeserializeOwned + 'static>(method: &str) -> Arc<Schema> {
    cached(TypeId::of::<T>(), method, |method| method.unproved_result::<T>())
}

fn cached(
    result: TypeId,
    method: &str,
    describe: fn(MethodBuilder<'_>) -> MethodBuilder<'_>,
) -> Arc<Schema> {
    let known = SCHEMAS.read().unwrap_or_else(PoisonError::into_inner);
    if let Some(schema) = known.get(&result).and_then(|by_name| by_name.get(method)) {
        return Arc::clone(schema);
    }
    drop(known);

    let (service, name) = method.rsplit_once('.').unwrap_or(("", method));
    let mut builder = SchemaBuilder::new(service, "");
    describe(builder.method(name, method, "").any_params()).finish();
    let schema = Arc::new(builder.finish());

    let mut known = SCHEMAS.write().unwrap_or_else(PoisonError::into_inner);
    let by_name = known.entry(result).or_default();
    if by_name.len() == MOST_NAMES {
        by_name.clear();
    }
    by_name.insert(method.into(), Arc::clone(&schema));
    schema
}
