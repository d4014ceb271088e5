//! A small service with a nested type and an error of its own.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Order {
    id: i64,
    customer: String,
    email: String,
    created: Timestamp,
    currency: String,
    total: f64,
    paid: bool,
    priority: i32,
    note: String,
    ship_to: Address,
    items: Vec<Item>,
}

#[derive(Serialize, Deserialize)]
struct Address {
    street: String,
    city: String,
    zip: String,
    country: String,
}

#[derive(Serialize, Deserialize)]
struct Item {
    sku: String,
    name: String,
    qty: i32,
    price: f64,
    taxable: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum ShopError {
    DivideByZero,
    Overflow,
}

/// Does sums, and takes orders.
#[farcall::service(namespace = "urn:shop", fault_codes(DivideByZero = 1, Overflow = 2))]
pub(crate) trait Shop {
    /// Adds two numbers.
    async fn add(&self, a: i32, b: i32) -> i32;

    /// Gives `order` back.
    async fn echo(&self, order: Order) -> Order;

    /// Divides `a` by `b`, rounding towards zero.
    async fn divide(&self, a: i32, b: i32) -> Result<i32, ShopError>;

    /// Waits for `ms` milliseconds, and gives that number back.
    async fn sleep(&self, ms: u64) -> u64;
}

pub(crate) struct Store;

impl Shop for Store {
    async fn add(&self, a: i32, b: i32) -> i32 {
        // A panic fails this one call, where a release build's `+` would give a wrong sum.
        a.strict_add(b)
    }

    async fn echo(&self, order: Order) -> Order {
        order
    }

    async fn divide(&self, a: i32, b: i32) -> Result<i32, ShopError> {
        a.checked_div(b).ok_or(if b == 0 { ShopError::DivideByZero } else { ShopError::Overflow })
    }

    async fn sleep(&self, ms: u64) -> u64 {
        tokio::time::sleep(Duration::from_millis(ms)).await;
        ms
    }
}
