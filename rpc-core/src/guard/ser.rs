//! The guard on the way out.

use std::fmt::Display;

use serde::ser::{self, Error as _, Serialize, Serializer};

use super::key::TextKey;
use super::{Watch, as_byte, key_to_text};
use crate::value::marker;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Plain,
    /// Directly inside `Some`, where a null would be read back as `None`.
    InSome,
    /// Inside the bytes of a dynamic value, which ask whether the format is human-readable.
    InBytes,
}

/// A value that serializes through the guard.
pub(crate) struct Guarded<'a, T: ?Sized> {
    value: &'a T,
    watch: &'a Watch,
    place: Place,
}

impl<'a, T: ?Sized> Guarded<'a, T> {
    #[inline]
    pub(super) fn new(value: &'a T, watch: &'a Watch) -> Self {
        Self { value, watch, place: Place::Plain }
    }
}

impl<T: Serialize + ?Sized> Serialize for Guarded<'_, T> {
    #[inline]
    fn serialize<S: Serializer>(&self, inner: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(Guard { inner, watch: self.watch, place: self.place })
    }
}

struct Guard<'a, S> {
    inner: S,
    watch: &'a Watch,
    place: Place,
}

impl<S: Serializer> Guard<'_, S> {
    #[inline]
    fn check_null(&self) -> Result<(), S::Error> {
        if self.place == Place::InSome && !self.watch.abilities.nested_options {
            return Err(S::Error::custom("`Some` of a null would be read back as `None`"));
        }
        Ok(())
    }

    #[inline]
    fn check_float(&self, number: f64) -> Result<(), S::Error> {
        if !number.is_finite() && !self.watch.abilities.non_finite_floats {
            return Err(S::Error::custom(format_args!("the format has no number {number}")));
        }
        Ok(())
    }

    /// Bytes that a reader buffers become a list, so a dynamic value's keep their JSON spelling.
    fn is_spelled_for_a_buffer(&self) -> bool {
        self.watch.met_flatten.get() && !self.watch.abilities.dynamic_types
    }

    fn serialize_narrowed<N>(self, number: N) -> Result<S::Ok, S::Error>
    where
        N: Copy + Display + TryInto<i64> + TryInto<u64>,
    {
        match (number.try_into(), number.try_into()) {
            (Ok(number), _) => self.inner.serialize_i64(number),
            (_, Ok(number)) => self.inner.serialize_u64(number),
            _ => self.inner.collect_str(&number),
        }
    }
}

#[cold]
fn read_as_another<E: ser::Error>() -> E {
    E::custom("this dynamic value would be read back as another")
}

macro_rules! forward {
    ($($method:ident($($argument:ident: $ty:ty),*);)*) => {$(
        #[inline]
        fn $method(self, $($argument: $ty),*) -> Result<S::Ok, S::Error> {
            self.inner.$method($($argument),*)
        }
    )*};
}

macro_rules! begin {
    ($($method:ident($($argument:ident: $ty:ty),*) -> $compound:ident, $name:expr, $variant:expr;)*) => {$(
        type $compound = Compound<'a, S::$compound>;

        #[inline]
        fn $method(self, $($argument: $ty),*) -> Result<Self::$compound, S::Error> {
            let inner = self.inner.$method($($argument),*)?;
            Ok(Compound { inner, watch: self.watch, name: $name, variant: $variant, index: 0 })
        }
    )*};
}

impl<'a, S: Serializer> Serializer for Guard<'a, S> {
    type Ok = S::Ok;
    type Error = S::Error;

    forward! {
        serialize_bool(v: bool); serialize_char(v: char);
        serialize_i8(v: i8); serialize_i16(v: i16); serialize_i32(v: i32); serialize_i64(v: i64);
        serialize_u8(v: u8); serialize_u16(v: u16); serialize_u32(v: u32); serialize_u64(v: u64);
        serialize_str(v: &str); serialize_bytes(v: &[u8]);
        serialize_unit_variant(name: &'static str, index: u32, variant: &'static str);
    }

    begin! {
        serialize_seq(len: Option<usize>) -> SerializeSeq, "", None;
        serialize_tuple(len: usize) -> SerializeTuple, "", None;
        serialize_tuple_struct(name: &'static str, len: usize) -> SerializeTupleStruct, name, None;
        serialize_struct(name: &'static str, len: usize) -> SerializeStruct, name, None;
        serialize_tuple_variant(name: &'static str, index: u32, variant: &'static str, len: usize)
            -> SerializeTupleVariant, name, Some(variant);
        serialize_struct_variant(name: &'static str, index: u32, variant: &'static str, len: usize)
            -> SerializeStructVariant, name, Some(variant);
    }

    type SerializeMap = Compound<'a, S::SerializeMap>;

    #[inline]
    fn serialize_map(self, len: Option<usize>) -> Result<Self::SerializeMap, S::Error> {
        if len.is_none() {
            self.watch.met_flatten.set(true);
        }
        let inner = self.inner.serialize_map(len)?;
        Ok(Compound { inner, watch: self.watch, name: "", variant: None, index: 0 })
    }

    fn serialize_i128(self, number: i128) -> Result<S::Ok, S::Error> {
        if self.watch.abilities.wide_integers {
            return self.inner.serialize_i128(number);
        }
        self.serialize_narrowed(number)
    }

    fn serialize_u128(self, number: u128) -> Result<S::Ok, S::Error> {
        if self.watch.abilities.wide_integers {
            return self.inner.serialize_u128(number);
        }
        self.serialize_narrowed(number)
    }

    #[inline]
    fn serialize_f32(self, number: f32) -> Result<S::Ok, S::Error> {
        self.check_float(number.into())?;
        self.inner.serialize_f32(number)
    }

    #[inline]
    fn serialize_f64(self, number: f64) -> Result<S::Ok, S::Error> {
        self.check_float(number)?;
        self.inner.serialize_f64(number)
    }

    #[inline]
    fn serialize_none(self) -> Result<S::Ok, S::Error> {
        self.check_null()?;
        self.inner.serialize_none()
    }

    #[inline]
    fn serialize_unit(self) -> Result<S::Ok, S::Error> {
        self.check_null()?;
        self.inner.serialize_unit()
    }

    fn serialize_unit_struct(self, name: &'static str) -> Result<S::Ok, S::Error> {
        self.check_null()?;
        self.inner.serialize_unit_struct(name)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.inner.serialize_some(&Guarded { value, watch: self.watch, place: Place::InSome })
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        let abilities = &self.watch.abilities;
        let place = match name {
            marker::BYTES if abilities.bytes && !self.is_spelled_for_a_buffer() => Place::InBytes,
            marker::LOOKALIKE if !abilities.dynamic_types => return Err(read_as_another()),
            marker::MAP if !abilities.any_keys => return Err(read_as_another()),
            _ => self.place,
        };
        self.inner.serialize_newtype_struct(name, &Guarded { value, watch: self.watch, place })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        self.inner
            .serialize_newtype_variant(name, index, variant, &Guarded::new(value, self.watch))
            .map_err(|error| self.watch.failed_at(variant, error))
    }

    #[inline]
    fn collect_seq<I>(self, items: I) -> Result<S::Ok, S::Error>
    where
        I: IntoIterator<Item: Serialize>,
    {
        let items = items.into_iter();
        if typeid::of::<I::Item>() == typeid::of::<&u8>() {
            let bytes: Vec<u8> = items.map(|byte| as_byte(&byte).unwrap_or_default()).collect();
            return self.inner.serialize_bytes(&bytes);
        }
        let (fewest, most) = items.size_hint();
        let mut list = self.serialize_seq(most.filter(|most| *most == fewest))?;
        for item in items {
            ser::SerializeSeq::serialize_element(&mut list, &item)?;
        }
        ser::SerializeSeq::end(list)
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.inner.collect_str(value)
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        self.place != Place::InBytes && self.inner.is_human_readable()
    }
}

struct Compound<'a, C> {
    inner: C,
    watch: &'a Watch,
    name: &'static str,
    variant: Option<&'static str>,
    index: usize,
}

impl<C> Compound<'_, C> {
    #[cold]
    fn failed<E>(&self, error: E) -> E {
        match self.variant {
            Some(variant) => self.watch.failed_at(variant, error),
            None => error,
        }
    }
}

macro_rules! lists {
    ($($compound:ident::$method:ident),*) => {$(
        impl<C: ser::$compound> ser::$compound for Compound<'_, C> {
            type Ok = C::Ok;
            type Error = C::Error;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), C::Error> {
                self.index += 1;
                self.inner
                    .$method(&Guarded::new(value, self.watch))
                    .map_err(|error| self.failed(self.watch.failed_at_index(self.index - 1, error)))
            }

            #[inline]
            fn end(self) -> Result<C::Ok, C::Error> {
                self.inner.end()
            }
        }
    )*};
}

lists! {
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
}

macro_rules! structs {
    ($($compound:ident),*) => {$(
        impl<C: ser::$compound> ser::$compound for Compound<'_, C> {
            type Ok = C::Ok;
            type Error = C::Error;

            #[inline]
            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                name: &'static str,
                value: &T,
            ) -> Result<(), C::Error> {
                self.inner
                    .serialize_field(name, &Guarded::new(value, self.watch))
                    .map_err(|error| self.failed(self.watch.failed_at(name, error)))
            }

            fn skip_field(&mut self, name: &'static str) -> Result<(), C::Error> {
                if self.watch.abilities.names {
                    return self.inner.skip_field(name);
                }
                let error = C::Error::custom(format_args!(
                    "`{}` skips this field, which a format without names would misread",
                    self.name
                ));
                Err(self.failed(self.watch.failed_at(name, error)))
            }

            #[inline]
            fn end(self) -> Result<C::Ok, C::Error> {
                self.inner.end()
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);

impl<C: ser::SerializeMap> ser::SerializeMap for Compound<'_, C> {
    type Ok = C::Ok;
    type Error = C::Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), C::Error> {
        if self.watch.abilities.any_keys {
            return self.inner.serialize_key(&Guarded::new(key, self.watch));
        }
        self.inner.serialize_key(&TextKey(key))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), C::Error> {
        self.inner.serialize_value(&Guarded::new(value, self.watch))
    }

    fn serialize_entry<K, V>(&mut self, key: &K, value: &V) -> Result<(), C::Error>
    where
        K: Serialize + ?Sized,
        V: Serialize + ?Sized,
    {
        self.serialize_key(key)
            .and_then(|()| self.serialize_value(value))
            .map_err(|error| self.watch.failed_at(key_to_text(key).unwrap_or_default(), error))
    }

    fn end(self) -> Result<C::Ok, C::Error> {
        self.inner.end()
    }
}
