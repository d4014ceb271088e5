//! The importer and the SOAP codec against production WSDLs and the W3C's schema tests, which are
//! kept outside the project in the folder that `FARCALL_TEST_DATA` names.

mod support;
mod vendors;
mod xsd_suite;
