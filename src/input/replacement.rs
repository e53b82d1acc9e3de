//! A change to one key of a TOML file, which leaves the rest of the text as it was.

use std::fmt;
use std::str::FromStr;

use toml_edit::{Array, ArrayOfTables, InlineTable, Item, Table, Value};

/// A table or a list that is longer than this is written over several lines.
const MAX_INLINE_CHARS: usize = 100;

/// A new value for a key, or its removal. Keys are dotted paths, with numbers from 0 for the items of lists.
///
/// It parses from `key=value`. A value that is not TOML is a string, and an empty one removes the key.
#[derive(Debug, Clone)]
pub struct Replacement {
    pub(super) key: String,
    value: Option<Value>,
}

impl Replacement {
    /// Gives `key` this value. The index after a list's last item adds one.
    pub fn set(key: impl Into<String>, value: impl Into<Value>) -> Self {
        Self { key: key.into(), value: Some(undecorated(value.into())) }
    }

    /// Removes `key`, which must be there.
    pub fn remove(key: impl Into<String>) -> Self {
        Self { key: key.into(), value: None }
    }

    /// Makes the change in `root`, or says why it cannot.
    pub(super) fn apply(&self, root: &mut Item) -> Result<(), String> {
        let parts: Vec<_> = self.key.split('.').collect();
        if parts.contains(&"") {
            return Err("a key is names and numbers joined by dots, such as `records.0.file`".into());
        }
        let mut parent = root;
        for (depth, part) in parts.iter().enumerate() {
            let slot = Slot::of(parent, part).map_err(|cause| format!("`{}` {cause}", parts[..depth].join(".")))?;
            let (is_last, exists) = (depth + 1 == parts.len(), slot.get(parent).is_some());
            match &self.value {
                None if !exists => return Err("there is no such key to remove".into()),
                None if is_last => slot.remove(parent),
                Some(value) if is_last => slot.put(parent, value.clone(), depth == 0),
                Some(_) if !exists => slot.put(parent, empty_for(parts[depth + 1]), depth == 0),
                _ => {}
            }
            let Some(child) = slot.get(parent) else { break };
            parent = child;
        }
        Ok(())
    }

    /// Whether it changes `key`, something within it, or a table around it.
    pub(super) fn touches(&self, key: &str) -> bool {
        self.key.split('.').zip(key.split('.')).all(|(own, part)| own == part)
    }

    /// What the key with these parts was called before this change, or nothing if this change gave it.
    pub(super) fn earlier_key(&self, mut parts: Vec<String>) -> Option<Vec<String>> {
        let own: Vec<_> = self.key.split('.').collect();
        let shared = own.iter().zip(&parts).take_while(|(own, part)| *own == part).count();
        if self.value.is_some() {
            return (shared < own.len()).then_some(parts);
        }
        // The items after one that is removed move up.
        let last = own.len() - 1;
        if let (Ok(removed), Some(Ok(index))) = (own[last].parse::<usize>(), parts.get(last).map(|part| part.parse()))
            && shared >= last
            && removed <= index
        {
            parts[last] = (index + 1).to_string();
        }
        Some(parts)
    }
}

impl FromStr for Replacement {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, value) = text.split_once('=').ok_or("write it as key=value, such as wires.count=3")?;
        Ok(match value.trim() {
            "" => Self::remove(key.trim()),
            value => Self::set(key.trim(), value.parse::<Value>().unwrap_or_else(|_| value.into())),
        })
    }
}

impl fmt::Display for Replacement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Some(value) => write!(f, "{} = {value}", self.key),
            None => write!(f, "{} =", self.key),
        }
    }
}

/// A place in a table or in a list.
#[derive(Clone, Copy)]
enum Slot<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> Slot<'a> {
    fn of(parent: &Item, part: &'a str) -> Result<Self, String> {
        let length = parent.as_array().map(Array::len).or(parent.as_array_of_tables().map(ArrayOfTables::len));
        match (length, part.parse()) {
            (Some(length), Ok(index)) if index <= length => Ok(Self::Index(index)),
            (Some(length), _) => {
                Err(format!("is a list of {length}, so it is followed by an index that counts from 0"))
            }
            (None, Err(_)) if parent.is_table_like() => Ok(Self::Key(part)),
            (None, Ok(_)) => Err("is not a list".into()),
            (None, Err(_)) => Err("is not a table".into()),
        }
    }

    fn get(self, parent: &mut Item) -> Option<&mut Item> {
        match self {
            Self::Key(key) => parent.as_table_like_mut()?.get_mut(key),
            Self::Index(index) => parent.get_mut(index),
        }
    }

    fn remove(self, parent: &mut Item) {
        match (self, parent) {
            (Self::Index(index), Item::ArrayOfTables(tables)) => drop(tables.remove(index)),
            (Self::Index(index), list) => drop(list.as_array_mut().map(|list| list.remove(index))),
            (Self::Key(key), table) => drop(table.as_table_like_mut().map(|table| table.remove(key))),
        }
    }

    fn put(self, parent: &mut Item, value: Value, is_section: bool) {
        let is_in_section = parent.is_table();
        if parent.is_array_of_tables() && !value.is_inline_table() {
            parent.make_value();
        }
        let item = match is_in_section || parent.is_array_of_tables() {
            true => laid_out(value, is_section || !is_in_section),
            false => Item::Value(value),
        };
        match (self.get(parent), item) {
            // The comment beside the old value stays.
            (Some(Item::Value(old)), Item::Value(mut new)) => {
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            (Some(old), item) if matches!(self, Self::Index(_)) => *old = item,
            (_, item) => self.insert(parent, item),
        }
    }

    fn insert(self, parent: &mut Item, item: Item) {
        match (self, parent, item) {
            (Self::Index(_), Item::ArrayOfTables(tables), Item::Table(table)) => tables.push(table),
            (Self::Index(_), Item::Value(Value::Array(list)), Item::Value(value)) => list.push(value),
            (Self::Key(key), table, item) => {
                self.remove(table);
                table[key] = item;
            }
            (Self::Index(_), ..) => unreachable!("`put` gives a list the kind of item that it holds"),
        }
    }
}

/// Without the spaces and comments that stood around it.
fn undecorated(mut value: Value) -> Value {
    value.decor_mut().clear();
    value
}

/// What must hold a key whose next part is `part`.
fn empty_for(part: &str) -> Value {
    if part.parse::<usize>().is_ok() { Array::new().into() } else { InlineTable::new().into() }
}

/// `value` as a person would write it: a section, or a long table, under a heading, and a long list of tables by lines.
fn laid_out(value: Value, is_section: bool) -> Item {
    let is_long = value.to_string().len() > MAX_INLINE_CHARS;
    let section = |table: InlineTable| -> Table {
        table.into_iter().map(|(key, value)| (key, laid_out(undecorated(value), false))).collect()
    };
    match value {
        Value::InlineTable(table) if is_section || is_long => section(table).into(),
        Value::Array(mut list) if !list.is_empty() && list.iter().all(Value::is_inline_table) => {
            if is_section {
                return list
                    .iter()
                    .filter_map(Value::as_inline_table)
                    .cloned()
                    .map(section)
                    .collect::<ArrayOfTables>()
                    .into();
            }
            if is_long {
                list.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n    "));
                list.set_trailing_comma(true);
                list.set_trailing("\n");
            }
            list.into()
        }
        value => value.into(),
    }
}
