//! A lazy, forgiving view of JSON.
//!
//! A rule must hold however odd the rest of a payload is, so a field is decoded only when it is
//! asked for, and one of the wrong type reads as absent. Skipping a value takes no recursion, so
//! depth does not matter either.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

/// A value that is still text. The default is `null`, which also stands for an absent field.
#[derive(Clone, Copy, Debug)]
pub struct Json<'a>(&'a RawValue);

/// An object whose values are still text.
#[derive(Debug, Default)]
pub struct Object<'a>(Vec<(Text<'a>, Json<'a>)>);

impl<'a> Json<'a> {
    /// Empty for anything but an object.
    pub fn object(self) -> Object<'a> {
        self.decode('{').unwrap_or_default()
    }

    /// Empty for anything but an array.
    pub fn items(self) -> Vec<Self> {
        self.decode('[').unwrap_or_default()
    }

    pub fn string(self) -> Option<String> {
        self.decode('"').map(|Text(text)| text.into_owned())
    }

    /// Empty for anything but a string.
    pub fn text(self) -> String {
        self.string().unwrap_or_default()
    }

    /// All of it, decoded. What lies deeper than any tool's response goes is left out.
    pub fn value(self) -> Value {
        serde_json::from_str(self.source()).unwrap_or_else(|_| self.value_within(8))
    }

    fn value_within(self, depth: usize) -> Value {
        match (self.source().as_bytes().first(), depth.checked_sub(1)) {
            (Some(b'"'), _) => self.text().into(),
            (Some(b'['), Some(depth)) => {
                self.items().iter().map(|it| it.value_within(depth)).collect()
            }
            (Some(b'{'), Some(depth)) => {
                self.object().entries().map(|(key, it)| (key, it.value_within(depth))).collect()
            }
            _ => serde_json::from_str(self.source()).unwrap_or_default(),
        }
    }

    pub fn is_true(self) -> bool {
        self.source() == "true"
    }

    pub fn is_null(self) -> bool {
        self.source() == "null"
    }

    pub fn source(self) -> &'a str {
        self.0.get()
    }

    fn decode<T: Deserialize<'a>>(self, opener: char) -> Option<T> {
        let source = self.source();
        source.starts_with(opener).then(|| serde_json::from_str(source).ok())?
    }
}

impl<'a> Object<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
    }

    /// Of repeated keys the last counts, as in JavaScript.
    pub fn get(&self, key: &str) -> Json<'a> {
        let found = self.0.iter().rev().find(|(name, _)| name.0 == key);
        found.map_or_else(Json::default, |(_, value)| *value)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.0.iter().map(|(name, value)| (&*name.0, *value))
    }
}

impl Default for Json<'_> {
    fn default() -> Self {
        Self(RawValue::NULL)
    }
}

impl<'a> From<&'a RawValue> for Json<'a> {
    fn from(raw: &'a RawValue) -> Self {
        Self(raw)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(Self)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Object<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries;

        impl<'de> Visitor<'de> for Entries {
            type Value = Object<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Object<'de>, A::Error> {
                let entries = std::iter::from_fn(|| map.next_entry().transpose());
                entries.collect::<Result<_, _>>().map(Object)
            }
        }

        deserializer.deserialize_map(Entries)
    }
}

/// A string read as bytes, since JavaScript writes lone surrogates when it cuts text in the middle
/// of an emoji, and `String` refuses them.
#[derive(Debug)]
struct Text<'a>(Cow<'a, str>);

impl<'de> Deserialize<'de> for Text<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Lossy;

        impl<'de> Visitor<'de> for Lossy {
            type Value = Cow<'de, str>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(String::from_utf8_lossy(bytes))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(Cow::Owned(String::from_utf8_lossy(bytes).into_owned()))
            }
        }

        deserializer.deserialize_bytes(Lossy).map(Self)
    }
}
