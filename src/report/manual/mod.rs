//! Writes out a system's keys for users: as a starter file, a JSON Schema and the manual's tables.

pub(crate) mod reference;
pub(crate) mod schema;
pub(crate) mod starter;

use crate::keys::{Key, Mark};

/// Gives a key's meaning, with the rituals that it belongs to.
fn meaning(key: &Key) -> String {
    let owners = key
        .only_for
        .as_ref()
        .map(|(_, owners)| format!(" Only for {}.", crate::words::list(owners.iter(), "and")));
    format!("{}{}", key.meaning, owners.unwrap_or_default())
}

/// Gives all that a user is told about a key.
fn help(key: &Key) -> String {
    let mark = match &key.mark {
        Mark::Source => String::new(),
        Mark::Host => " [host game]".to_string(),
        Mark::Ruling(source_says) => format!(" [ruling] The source: {source_says}"),
    };
    format!("{} Takes {}.{mark}", meaning(key), key.shape.described()).trim_start().to_string()
}
