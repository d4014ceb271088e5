//! What the calls carry.

use std::hint::black_box;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

/// About 1 KiB in bincode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    id: i64,
    created_ms: i64,
    customer: String,
    email: String,
    address: Vec<String>,
    currency: String,
    total: f64,
    priority: i32,
    paid: bool,
    note: Option<String>,
    items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    id: i64,
    sku: String,
    name: String,
    quantity: i32,
    price: f64,
    taxable: bool,
}

pub fn order(seed: i64) -> Order {
    Order {
        id: 5_000_000_000 + seed,
        created_ms: 1_800_000_000_000 + seed,
        customer: "Åse Lindqvist & Döttrar".into(),
        email: "orders@lindqvist.example".into(),
        address: ["Hamngatan 14", "Port 3", "411 06 Göteborg", "Sweden"].map(Into::into).into(),
        currency: "SEK".into(),
        total: 10_482.25,
        priority: 2,
        paid: false,
        note: Some("Ring twice; the loading bay closes at four.".into()),
        items: items(seed, 10),
    }
}

pub fn items(seed: i64, count: i32) -> Vec<Item> {
    let item = |number: i32| Item {
        id: seed * 10_000 + i64::from(number),
        sku: format!("HX-{seed:04}-{number:04}"),
        name: format!("Brass hinge, model {number:06}"),
        quantity: number % 12 + 1,
        price: f64::from(number) * 0.75 + 4.5,
        taxable: number % 4 > 0,
    };
    (0..count).map(item).collect()
}

pub fn blob(seed: i64) -> Bytes {
    (0..1 << 20).map(|place: i64| ((place * 31 + seed) % 251) as u8).collect()
}

/// A fixed amount of arithmetic, of the order of 200 µs.
pub fn compute(seed: i64) -> i64 {
    (0..200_000).fold(seed, |sum, step| black_box(sum.wrapping_mul(33) ^ step))
}
