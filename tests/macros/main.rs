//! What the service attribute accepts, and what it says about the rest.

mod signatures;
mod ui;
