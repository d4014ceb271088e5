//! Small WSDLs, one for each construct, and the schemas that they give.

mod bindings;
mod complex_types;
mod documents;
mod examples;
mod limits;
mod simple_types;
mod support;
