//! The code of one vendor's WSDL. It is private and unused, where lints are at their strictest.

mod generated {
    include!(concat!(env!("OUT_DIR"), "/generated.rs"));
}
#[cfg(test)]
mod round_trip;
#[cfg(test)]
mod vendor;
