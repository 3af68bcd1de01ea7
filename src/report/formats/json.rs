//! Writes an answer as JSON.

use super::DIGITS;
use crate::report::data::{DataTable, Datum, Rows};
use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};
use serde_json::Value;
use std::io::{self, Write};

/// Tables stay tables until they are written: as JSON values, a large sweep's would take gigabytes.
#[derive(serde::Serialize)]
#[serde(untagged)]
pub(crate) enum Json<'a> {
    Plain(Value),
    #[serde(serialize_with = "write_rows")]
    Rows(Rows<'a>),
    List(Vec<Json<'a>>),
    #[serde(serialize_with = "write_object")]
    Object(Value, Vec<(&'static str, Json<'a>)>),
}

impl<'a> Json<'a> {
    pub(crate) fn write(&self, to: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *to, self)?;
        writeln!(to)
    }
}

fn write_object<S: Serializer>(
    fields: &Value,
    parts: &[(&str, Json)],
    to: S,
) -> Result<S::Ok, S::Error> {
    let mut object = to.serialize_map(None)?;
    fields
        .as_object()
        .into_iter()
        .flatten()
        .try_for_each(|(name, value)| object.serialize_entry(name, value))?;
    parts.iter().try_for_each(|(name, part)| object.serialize_entry(name, part))?;
    object.end()
}

/// Writes an object for each row. A figure that does not exist is `null`.
fn write_rows<S: Serializer>(rows: &Rows, to: S) -> Result<S::Ok, S::Error> {
    let mut list = to.serialize_seq(None)?;
    for table in (0..rows.chunks()).map(|number| rows.chunk(number)) {
        (0..table.height)
            .try_for_each(|number| list.serialize_element(&JsonRow { table: &table, number }))?;
    }
    list.end()
}

struct JsonRow<'a> {
    table: &'a DataTable,
    number: usize,
}

impl Serialize for JsonRow<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let values = self.table.row(self.number).map(|entry| match entry {
            Datum::Empty => Value::Null,
            Datum::Text(text) => text.into(),
            Datum::Figure(value) => figure(Some(value)),
            Datum::Count(count) => count.into(),
            Datum::Flag(flag) => flag.into(),
        });
        to.collect_map(self.table.names().zip(values))
    }
}

pub(crate) fn figure(value: Option<f64>) -> Value {
    value.map_or(Value::Null, |value| {
        crate::keys::number_value(crate::words::significant(value, DIGITS))
    })
}
