//! What the peers themselves do to values.

/// Lines of a report, and what a peer makes of each, if anything.
pub(super) type Changes = &'static [(&'static str, Option<&'static str>)];

/// zeep reads every empty element as `None`.
pub(super) const NO_EMPTY_TEXT: Changes = &[("text=", None), ("tags=", None), ("name=", None)];
/// So an optional text that is empty stays away when it is sent back.
pub(super) const NO_EMPTY_NOTE: Changes = &[("note=", None)];
/// zeep, spyne and node-soap read empty bytes as null.
pub(super) const NO_EMPTY_BYTES: Changes = &[("blob=", None)];
/// zeep, node-soap and gSOAP do not send back a nil item of a list.
pub(super) const NO_NIL_ITEM: Changes = &[(r#"gaps=["a",null]"#, Some(r#"gaps=["a"]"#))];
/// zeep and node-soap take an element with no items for null.
pub(super) const NO_EMPTY_WRAPPER: Changes = &[("maybe=[]", Some("maybe=null"))];

/// PHP's server drops text that is all blanks.
pub(super) const NO_BLANK_TEXT: Changes = &[("note= ", Some("note="))];
/// node-soap's server trims text: only its client has the option not to.
pub(super) const TRIMMED_TEXT: Changes = &[
    (
        "text=  Zoë 日本語 🦀 <a b=\"c\">&amp;'</a> ]]> ",
        Some("text=Zoë 日本語 🦀 <a b=\"c\">&amp;'</a> ]]>"),
    ),
    ("text=\tCR\\rLF\\nboth\\r\\n", Some("text=CR\\rLF\\nboth")),
    ("note= ", Some("note=")),
    ("tags= b ", Some("tags=b")),
];
pub(super) const TRIMMED_LINE: Changes = &[("line= fin ✓ ", Some("line=fin ✓"))];

const NAN: Option<&str> = Some("ratios=7ff8000000000000");
/// node-soap reads a double with `Number`, which does not know XML Schema's `INF`.
pub(super) const NO_INFINITIES: Changes =
    &[("ratios=7ff0000000000000", NAN), ("ratios=fff0000000000000", NAN)];
/// JavaScript writes -0 as `0`.
pub(super) const NO_NEGATIVE_ZERO: Changes =
    &[("ratios=8000000000000000", Some("ratios=0000000000000000"))];

/// JAX-WS writes a tab in an attribute as it is, which XML then defines to be a space.
pub(super) const NO_TAB_IN_AN_ATTRIBUTE: Changes =
    &[("label=a\tb\\nc\\rd", Some("label=a b\\nc\\rd"))];

/// gSOAP keeps an instant in a `time_t`.
pub(super) const WHOLE_SECONDS: Changes = &[("when=2214172799123", Some("when=2214172799000"))];
/// Its client gives up the time with no zone, once we have refused it with a zone added.
pub(super) const NO_LOCAL_TIME: Changes = &[(r#"local="2024-02-29T12:00:00""#, Some("local=null"))];
/// Its stubs cannot send a header block that the WSDL does not have.
pub(super) const NO_UNKNOWN_HEADER: Changes = &[("fault=MustUnderstand", None)];
