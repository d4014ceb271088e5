//! The methods that the XML-RPC validation suite calls.

use farcall::value::Members;
use farcall::{Bytes, Code, Error, Value};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const STOOGES: [&str; 3] = ["moe", "larry", "curly"];

#[derive(Serialize, Deserialize)]
pub(crate) struct Stooges {
    moe: i32,
    larry: i32,
    curly: i32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Curly {
    curly: i32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Multiples {
    times10: i64,
    times100: i64,
    times1000: i64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Entities {
    ct_left_angle_brackets: usize,
    ct_right_angle_brackets: usize,
    ct_ampersands: usize,
    ct_apostrophes: usize,
    ct_quotes: usize,
}

/// The XML-RPC validation suite.
#[farcall::service(name = "validator1", rename_all = "camelCase")]
pub(crate) trait Validator {
    /// Sums every `curly`.
    async fn array_of_structs_test(&self, structs: Vec<Curly>) -> i64;

    /// Counts the characters that XML has entities for.
    async fn count_the_entities(&self, text: String) -> Entities;

    /// Sums `moe`, `larry` and `curly`.
    async fn easy_struct_test(&self, stooges: Stooges) -> i64;

    /// Gives any struct back.
    async fn echo_struct_test(&self, members: Members) -> Members;

    /// Gives its arguments back as an array.
    async fn many_types_test(
        &self,
        number: i32,
        flag: bool,
        text: String,
        double: f64,
        date: Timestamp,
        bytes: Bytes,
    ) -> (i32, bool, String, f64, Timestamp, Bytes);

    /// Joins the first string and the last.
    async fn moderate_size_array_check(&self, strings: Vec<String>) -> Result<String, Error>;

    /// Sums `moe`, `larry` and `curly` on 1 April 2000, in a calendar of years, months and days.
    async fn nested_struct_test(&self, calendar: Value) -> Result<i64, Error>;

    /// Multiplies by 10, 100 and 1,000.
    async fn simple_struct_return_test(&self, number: i32) -> Multiples;
}

pub(crate) struct Suite;

impl Validator for Suite {
    async fn array_of_structs_test(&self, structs: Vec<Curly>) -> i64 {
        structs.iter().map(|one| i64::from(one.curly)).sum()
    }

    async fn count_the_entities(&self, text: String) -> Entities {
        let count = |character| text.matches(character).count();
        Entities {
            ct_left_angle_brackets: count('<'),
            ct_right_angle_brackets: count('>'),
            ct_ampersands: count('&'),
            ct_apostrophes: count('\''),
            ct_quotes: count('"'),
        }
    }

    async fn easy_struct_test(&self, Stooges { moe, larry, curly }: Stooges) -> i64 {
        [moe, larry, curly].map(i64::from).iter().sum()
    }

    async fn echo_struct_test(&self, members: Members) -> Members {
        members
    }

    async fn many_types_test(
        &self,
        number: i32,
        flag: bool,
        text: String,
        double: f64,
        date: Timestamp,
        bytes: Bytes,
    ) -> (i32, bool, String, f64, Timestamp, Bytes) {
        (number, flag, text, double, date, bytes)
    }

    async fn moderate_size_array_check(&self, strings: Vec<String>) -> Result<String, Error> {
        let ends = strings.first().zip(strings.last());
        let (first, last) = ends.ok_or(Error::new(Code::InvalidArgument, "the array is empty"))?;
        Ok(format!("{first}{last}"))
    }

    async fn nested_struct_test(&self, calendar: Value) -> Result<i64, Error> {
        let day = &calendar["2000"]["04"]["01"];
        let missing =
            |name| Error::new(Code::InvalidArgument, format!("that day has no int {name}"));
        let int = |name: &str| day[name].as_i64().filter(|number| i32::try_from(*number).is_ok());
        STOOGES.into_iter().map(|name| int(name).ok_or_else(|| missing(name))).sum()
    }

    async fn simple_struct_return_test(&self, number: i32) -> Multiples {
        let number = i64::from(number);
        Multiples { times10: number * 10, times100: number * 100, times1000: number * 1000 }
    }
}
