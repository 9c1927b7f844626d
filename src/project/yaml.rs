//! YAML read as pdd reads it (merge keys, the last duplicate wins), within limits.

use std::cell::Cell;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::error::Error;
use crate::git::Repo;
use crate::id::Id;
use crate::limits;

/// What is wrong with a configuration file, and on which line.
#[derive(Debug)]
pub struct Invalid {
    pub message: String,
    pub line: Option<usize>,
}

/// The text of a configuration file.
pub fn read(repo: &Repo, id: Id) -> Result<String, Invalid> {
    let bytes = repo.blob(id).map_err(|error| Invalid::new(error.message))?;
    Ok(crate::text::decode(&bytes).into_owned())
}

impl Invalid {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), line: None }
    }

    pub fn to_error(&self, path: &str, text: &str) -> Error {
        let mut error = Error::new(&self.message).about(path);
        // The parser's own words do not name these, and an editor does not show them.
        let is_unseen = |line: &str| line.trim_start_matches(' ').starts_with('\t') || line.contains('\u{a0}');
        if let Some(at) = text.lines().position(is_unseen).filter(|_| !path.ends_with(".json")) {
            error = error.help(format!("line {} has a tab or a no-break space; YAML needs plain spaces", at + 1));
        }
        match self.line {
            Some(line) => error.at_line(path, text, line),
            None => error,
        }
    }
}

impl From<yaml_serde::Error> for Invalid {
    fn from(error: yaml_serde::Error) -> Self {
        Self { message: error.to_string(), line: error.location().map(|location| location.line()) }
    }
}

pub fn parse(text: &str) -> Result<Value, Invalid> {
    if text.len() > limits::YAML_BYTES {
        return Err(Invalid::new(format!("the file is larger than {} MiB", limits::YAML_BYTES >> 20)));
    }
    // The scanner's time grows with the square of the open brackets, before any value reaches `Bounded`.
    let mut open = 0_usize;
    for byte in text.bytes() {
        open =
            (open + usize::from(matches!(byte, b'[' | b'{'))).saturating_sub(usize::from(matches!(byte, b']' | b'}')));
        if open > 2 * limits::YAML_NESTING {
            return Err(Invalid::new(too_deep()));
        }
    }
    let budget = Cell::new(8 * limits::YAML_BYTES);
    Ok(Bounded { budget: &budget, depth: 0 }.deserialize(yaml_serde::Deserializer::from_str(text))?)
}

fn too_deep() -> String {
    format!("values are nested more than {} deep", limits::YAML_NESTING)
}

/// Builds a value while counting what aliases expand to.
#[derive(Clone, Copy)]
struct Bounded<'a> {
    budget: &'a Cell<usize>,
    depth: usize,
}

impl Bounded<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let left = self.budget.get().checked_sub(bytes).ok_or_else(|| E::custom("aliases expand to too much"))?;
        self.budget.set(left);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Bounded<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        if self.depth > limits::YAML_NESTING {
            return Err(de::Error::custom(too_deep()));
        }
        self.spend(32)?;
        deserializer.deserialize_any(Bounded { depth: self.depth + 1, ..self })
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E>(self, value: $type) -> Result<Value, E> { Ok(value.into()) })*
    };
}

impl<'de> Visitor<'de> for Bounded<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("plain YAML, without tags")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Value, E> {
        self.spend(value.len()).map(|()| value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some((key, value)) = entries.next_entry_seed(self, self)? {
            if key != "<<" {
                map.insert(key.as_str().map_or_else(|| key.to_string(), str::to_owned), value);
                continue;
            }
            let merged = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
            for (key, value) in merged.iter().filter_map(Value::as_object).flatten() {
                map.entry(key).or_insert_with(|| value.clone());
            }
        }
        Ok(map.into())
    }
}
