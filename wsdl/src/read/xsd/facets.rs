//! What the facets of a simple type allow: the narrowest integer, and a valid text.

use farcall_core::schema::{Integer, Text, Type, XmlValue};

use super::built_in::BuiltIn;
use super::pattern;
use crate::read::Result;
use crate::read::node::Node;

/// A type that needs a longer text than this gets no sample.
pub(super) const MAX_SAMPLE_LEN: usize = 4096;

#[derive(Clone, Default)]
pub(super) struct Facets<'a> {
    min_length: Option<usize>,
    max_length: Option<usize>,
    min: Option<Bound<'a>>,
    max: Option<Bound<'a>>,
    total_digits: Option<u32>,
    has_fraction_digits: bool,
    /// The first pattern of the last restriction that has any.
    pattern: Option<&'a str>,
}

#[derive(Clone, Copy)]
struct Bound<'a> {
    text: &'a str,
    is_exclusive: bool,
}

impl<'a> Facets<'a> {
    pub(super) fn restrict(&mut self, restriction: Node<'a>) -> Result<()> {
        for facet in restriction.children() {
            let text = facet.get("value").unwrap_or_default();
            let bound = Some(Bound { text, is_exclusive: facet.tag().ends_with("Exclusive") });
            match facet.tag() {
                "length" => {
                    (self.min_length, self.max_length) = (text.parse().ok(), text.parse().ok())
                }
                "minLength" => self.min_length = text.parse().ok(),
                "maxLength" => self.max_length = text.parse().ok(),
                "minInclusive" | "minExclusive" => self.min = bound,
                "maxInclusive" | "maxExclusive" => self.max = bound,
                "totalDigits" => self.total_digits = text.parse().ok(),
                "fractionDigits" => self.has_fraction_digits = true,
                // These bear on neither the type nor the sample, or are read elsewhere.
                "pattern" | "enumeration" | "whiteSpace" | "explicitTimezone" | "assertion"
                | "assert" | "simpleType" | "attribute" | "attributeGroup" | "anyAttribute" => {}
                _ => return Err(facet.unsupported()),
            }
        }
        self.pattern =
            restriction.child("pattern").and_then(|facet| facet.verbatim("value")).or(self.pattern);
        Ok(())
    }

    /// `ty`, or for an integer with no size of its own the usual one that holds every value.
    pub(super) fn narrowed(&self, ty: &Type) -> Type {
        let (min, max) = self.integer_range();
        let fits = |low: i128, high: i128| low <= min && max <= high;
        Type::Integer(match ty {
            Type::Integer(Integer::I128) if fits(i32::MIN.into(), i32::MAX.into()) => Integer::I32,
            Type::Integer(Integer::I128) if fits(i64::MIN.into(), i64::MAX.into()) => Integer::I64,
            Type::Integer(Integer::U128) if max <= u32::MAX.into() => Integer::U32,
            Type::Integer(Integer::U128) if max <= u64::MAX.into() => Integer::U64,
            _ => return ty.clone(),
        })
    }

    fn integer_range(&self) -> (i128, i128) {
        let limit = self.total_digits.and_then(|digits| 10_i128.checked_pow(digits));
        let limit = limit.map_or(i128::MAX, |limit| limit - 1);
        let inclusive = |bound: Option<Bound<'_>>, inward: i128| {
            let Bound { text, is_exclusive } = bound?;
            text.parse::<i128>().ok()?.checked_add(if is_exclusive { inward } else { 0 })
        };
        let min = inclusive(self.min, 1).map_or(-limit, |min| min.max(-limit));
        (min, inclusive(self.max, -1).map_or(limit, |max| max.min(limit)))
    }

    pub(super) fn sample(&self, built_in: &BuiltIn) -> Option<String> {
        let usual = built_in.obvious_text();
        let has_range = self.min.or(self.max).is_some();
        let has_digits = self.total_digits.is_some() || self.has_fraction_digits;
        let is_number = matches!(built_in.ty, Type::F32 | Type::F64 | Type::Text(Text::Decimal));
        let sample = match &built_in.ty {
            Type::Integer(_) if has_range => {
                let (min, max) = self.integer_range();
                Some(
                    built_in
                        .sample
                        .and_then(|text| text.parse().ok())
                        .unwrap_or(1)
                        .max(min)
                        .min(max)
                        .to_string(),
                )
            }
            _ if has_range && is_number => self.number_sample(),
            _ if has_range => self.inclusive_bound().map(Into::into),
            // The pattern of a duration is met by "P", which is none.
            Type::Text(Text::Duration) => self.pattern.map(|_| usual.into()),
            _ if self.pattern.is_some() => self.pattern_sample(),
            _ if has_digits => Some(built_in.sample.unwrap_or("1").into()),
            Type::Bytes => {
                self.length(3).map(|len| "AAAA".repeat(len / 3) + ["", "AA==", "AAA="][len % 3])
            }
            Type::Xml(XmlValue::Hex) => self.length(3).map(|len| "0A".repeat(len)),
            Type::Text(Text::Plain) => {
                let padded = || usual.chars().chain(std::iter::repeat('x'));
                self.length(usual.len()).map(|len| padded().take(len).collect())
            }
            _ => None,
        };
        sample.or_else(|| built_in.sample.map(Into::into))
    }

    pub(super) fn list_sample(&self, item: &str) -> Option<String> {
        let len = self.length(1).unwrap_or(1);
        (len * item.len() <= MAX_SAMPLE_LEN).then(|| vec![item; len].join(" "))
    }

    pub(super) fn pattern_sample(&self) -> Option<String> {
        let min_length = self.min_length.unwrap_or(1).max(1);
        pattern::sample(self.pattern?, min_length.min(self.max_length.unwrap_or(usize::MAX)))
    }

    /// The allowed length that is nearest to `usual`, if lengths are restricted.
    fn length(&self, usual: usize) -> Option<usize> {
        self.min_length.or(self.max_length)?;
        let len =
            usual.max(self.min_length.unwrap_or(0)).min(self.max_length.unwrap_or(usize::MAX));
        (len <= MAX_SAMPLE_LEN).then_some(len)
    }

    fn inclusive_bound(&self) -> Option<&'a str> {
        self.min
            .into_iter()
            .chain(self.max)
            .find(|bound| !bound.is_exclusive)
            .map(|bound| bound.text)
    }

    fn number_sample(&self) -> Option<String> {
        let value = |bound: Option<Bound<'_>>| bound?.text.parse::<f64>().ok();
        let min = value(self.min).unwrap_or(f64::NEG_INFINITY);
        let max = value(self.max).unwrap_or(f64::INFINITY);
        let inside = |number: &f64| min < *number && *number < max;
        let whole = [1.0, min.floor() + 1.0, max.ceil() - 1.0].into_iter().find(inside);
        let whole = whole.map(|number| number.to_string());
        whole
            .or_else(|| self.inclusive_bound().map(Into::into))
            .or_else(|| Some(min.midpoint(max).to_string()))
    }
}
