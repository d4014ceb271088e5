//! Typed SOAP header blocks.
//!
//! The code that sets or asks for a block does not know the codec, and the codec does not know the
//! block's type, so here, and only here, serde goes through virtual calls.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError};

use http::Extensions;
use serde::de::{self, DeserializeOwned, DeserializeSeed};
use serde::{Deserializer, Serialize, Serializer};

use crate::guard::Watch;
use crate::schema::{Schema, SchemaBuilder};
use crate::{BoxError, Code, Error};

/// A serde type that travels as a SOAP header block.
///
/// A client sends one with [`Call::header`](crate::client::Call::header), and a handler reads it
/// with [`Context::header`](crate::Context::header).
pub trait SoapHeader: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The local name of the block's element.
    const NAME: &'static str;
    /// The namespace of the block's element.
    const NAMESPACE: &'static str;
    /// Whether a receiver that does not know the block must refuse the message.
    const MUST_UNDERSTAND: bool = false;
    /// The SOAP 1.1 actor or SOAP 1.2 role that the block is for, if not the final receiver.
    const ROLE: Option<&'static str> = None;
}

/// What can be sent as SOAP header blocks: any [`SoapHeader`], and values that the codec itself
/// writes for each message, such as WS-Security's.
pub trait IntoHeader {
    /// What an error calls it.
    const LABEL: &'static str;

    /// Leaves it where the codec looks for it.
    fn add_to(self, extensions: &mut Extensions);
}

impl<H: SoapHeader> IntoHeader for H {
    const LABEL: &'static str = H::NAME;

    fn add_to(self, extensions: &mut Extensions) {
        HeaderBlock::set(extensions, self);
    }
}

/// Marks a call that has been given a header, with the label of one.
#[derive(Clone)]
pub(crate) struct HasHeader(pub(crate) &'static str);

impl HasHeader {
    pub(crate) fn add<H: IntoHeader>(extensions: &mut Extensions, header: H) {
        extensions.insert(Self(H::LABEL));
        header.add_to(extensions);
    }
}

/// A schema that declares only `H`, for where the service does not. Each is traced once.
fn schema_of<H: SoapHeader>(qualified: bool) -> Arc<Schema> {
    static TRACED: Mutex<BTreeMap<(TypeId, bool), Arc<Schema>>> = Mutex::new(BTreeMap::new());
    let mut traced = TRACED.lock().unwrap_or_else(PoisonError::into_inner);
    let schema = traced.entry((TypeId::of::<H>(), qualified)).or_insert_with(|| {
        let mut builder = SchemaBuilder::new(H::NAME, "");
        builder.header::<H>();
        let mut schema = builder.finish();
        (schema.xml.namespace, schema.xml.qualified) = (H::NAMESPACE.into(), qualified);
        schema.into()
    });
    Arc::clone(schema)
}

/// A header block on its way to a codec. It serializes as its content.
#[derive(Clone)]
#[non_exhaustive]
pub struct HeaderBlock {
    /// [`SoapHeader::NAME`].
    pub name: &'static str,
    /// [`SoapHeader::NAMESPACE`].
    pub namespace: &'static str,
    /// [`SoapHeader::MUST_UNDERSTAND`].
    pub must_understand: bool,
    /// [`SoapHeader::ROLE`].
    pub role: Option<&'static str>,
    /// Gives a schema that declares only this block, with qualified elements or without.
    pub schema: fn(qualified: bool) -> Arc<Schema>,
    content: Arc<dyn erased_serde::Serialize + Send + Sync>,
}

#[derive(Clone, Default)]
struct Outgoing(Vec<HeaderBlock>);

impl HeaderBlock {
    /// The blocks to send with the message that has these extensions.
    #[inline]
    pub fn all_in(extensions: &Extensions) -> &[Self] {
        extensions.get().map_or(&[], |Outgoing(blocks)| blocks)
    }

    /// Adds `header` to the blocks to send, in place of an earlier one of its name.
    fn set<H: SoapHeader>(extensions: &mut Extensions, header: H) {
        let Outgoing(blocks) = extensions.get_or_insert_default();
        blocks.retain(|block| (block.name, block.namespace) != (H::NAME, H::NAMESPACE));
        blocks.push(Self {
            name: H::NAME,
            namespace: H::NAMESPACE,
            must_understand: H::MUST_UNDERSTAND,
            role: H::ROLE,
            schema: schema_of::<H>,
            content: Arc::new(Guarded(header)),
        });
    }
}

/// The guard must stand inside the erasure, where it can still tell a `Vec<u8>`.
struct Guarded<H>(H);

impl<H: Serialize> Serialize for Guarded<H> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Watch::for_header().value(&self.0).serialize(serializer)
    }
}

impl Serialize for HeaderBlock {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        erased_serde::serialize(&*self.content, serializer)
    }
}

/// It leaves out the content, which is often a credential.
impl fmt::Debug for HeaderBlock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HeaderBlock").field("name", &self.name).finish_non_exhaustive()
    }
}

type ReadBlock = dyn Fn(HeaderSeed<'_>) -> Result<(), BoxError> + Send + Sync;

/// The header blocks of a message that has arrived. Its codec leaves them in the extensions.
#[derive(Clone)]
pub struct ReceivedHeaders(Arc<ReadBlock>);

impl ReceivedHeaders {
    /// `read` looks for the block that a seed names, and if it is there deserializes it.
    pub fn new(
        read: impl Fn(HeaderSeed<'_>) -> Result<(), BoxError> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(read))
    }

    /// The block `H`, or an error with the code `misfit`.
    pub(crate) fn get<H: SoapHeader>(
        extensions: &Extensions,
        misfit: Code,
    ) -> Result<Option<H>, Error> {
        let Some(Self(read)) = extensions.get() else { return Ok(None) };
        let (watch, mut header) = (Watch::for_header(), None);
        let keep = &mut |block: &mut dyn erased_serde::Deserializer<'_>| {
            watch.seed(PhantomData::<H>).deserialize(block).map(|found| header = Some(found))
        };
        read(HeaderSeed { name: H::NAME, namespace: H::NAMESPACE, schema: schema_of::<H>, keep })
            .map_err(|cause| {
            let (name, place) = (H::NAME, watch.place());
            Error::new(misfit, format!("cannot read the header {name}{place}: {cause}"))
        })?;
        Ok(header)
    }
}

impl fmt::Debug for ReceivedHeaders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReceivedHeaders").finish_non_exhaustive()
    }
}

type Keep<'a> = dyn FnMut(&mut dyn erased_serde::Deserializer<'_>) -> erased_serde::Result<()> + 'a;

/// Reads one header block into the type that was asked for.
pub struct HeaderSeed<'a> {
    /// [`SoapHeader::NAME`].
    pub name: &'static str,
    /// [`SoapHeader::NAMESPACE`].
    pub namespace: &'static str,
    /// As [`HeaderBlock::schema`].
    pub schema: fn(qualified: bool) -> Arc<Schema>,
    keep: &'a mut Keep<'a>,
}

impl<'de> DeserializeSeed<'de> for HeaderSeed<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, block: D) -> Result<(), D::Error> {
        (self.keep)(&mut <dyn erased_serde::Deserializer<'_>>::erase(block))
            .map_err(de::Error::custom)
    }
}

impl fmt::Debug for HeaderSeed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HeaderSeed").field("name", &self.name).finish_non_exhaustive()
    }
}
