//! The time, which `WONT_NOW` can set, and the user's days.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

pub fn now() -> Timestamp {
    std::env::var("WONT_NOW").ok().and_then(|text| text.parse().ok()).unwrap_or_else(Timestamp::now)
}

pub fn day(at: Timestamp) -> Date {
    TimeZone::system().to_datetime(at).date()
}
