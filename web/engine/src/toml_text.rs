//! This module changes keys in a scenario's TOML text in place, so that the user's comments and layout survive.

use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, Value};

/// Finds how the table already spells `name`, so that an edit does not add the key twice.
pub fn existing_spelling(table: &dyn TableLike, name: &str) -> String {
    let normalize = |name: &str| {
        name.to_lowercase()
            .replace(['-', '_', ' '], "")
            .replace('z', "s")
            .replace("defence", "defense")
            .replace("speciality", "specialty")
    };
    table
        .iter()
        .map(|(key, _)| key)
        .find(|key| normalize(key) == normalize(name))
        .unwrap_or(name)
        .into()
}

/// Sets the value at `path`, or removes it if `value` is `None`. Returns `None` if this file lacks
/// the step or key to change, as it does when that is inherited.
pub fn set(file: &mut DocumentMut, key: &str, value: Option<Value>) -> Option<()> {
    set_within(file.as_item_mut(), &Vec::from_iter(key.split('.')), value, 0)
}

fn set_within(item: &mut Item, path: &[&str], value: Option<Value>, depth: usize) -> Option<()> {
    let (name, rest, is_in_the_party) = (path.get(depth)?, &path[depth + 1..], path[0] == "party");
    if let Some(index) = name
        .parse::<usize>()
        .ok()
        .and_then(|number| number.checked_sub(1))
        .filter(|_| !item.is_table_like())
    {
        return match item {
            Item::ArrayOfTables(steps) => {
                let mut step = Item::Table(std::mem::take(steps.get_mut(index)?));
                let done = set_within(&mut step, path, value, depth + 1);
                *steps.get_mut(index)? = step.into_table().ok()?;
                done
            }
            _ => set_within(item.get_mut(index)?, path, value, depth + 1),
        };
    }
    let table = item.as_table_like_mut()?;
    let name = existing_spelling(table, name);
    match (rest, value, table.get_mut(&name)) {
        ([], None, _) => table.remove(&name).map(drop),
        ([], Some(mut value), Some(Item::Value(old))) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
            Some(())
        }
        ([], Some(value), _) => {
            table.insert(&name, Item::Value(value));
            Some(())
        }
        (_, value, Some(inner)) => {
            let done = set_within(inner, path, value, depth + 1);
            // An empty table can mean that something is there, as it does for a party's member.
            let is_a_member = depth == 1 && is_in_the_party;
            if depth > 0 && !is_a_member && inner.as_table_like().is_some_and(TableLike::is_empty) {
                table.remove(&name);
            }
            done
        }
        (_, None, None) => None,
        (_, value, None) => {
            let inner = if depth == 0 {
                Item::Table(Table::new())
            } else {
                Item::Value(InlineTable::new().into())
            };
            set_within(table.entry(&name).or_insert(inner), path, value, depth + 1)
        }
    }
}
