//! Every value comes back from every codec as it was sent, or is refused with its path.

mod buffered;
mod refusals;
mod round_trips;
mod shapes;
