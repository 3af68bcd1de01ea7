//! Reads a row of a list as the keys that it lays over each base.

use super::BaseScenario;
use super::cells::{self, Cell, Dialect, Row};
use super::columns::{self, Column, ColumnMeaning, ColumnRole};
use super::opening::OpenList;
use crate::error::DiagnosticKind::{self, BadValue, MissingKey, Syntax, UnknownKey};
use crate::error::{Diagnostic, Error, Fault, Location};
use crate::files::{Files, beside};
use crate::keys::Shape;
use crate::scenario::contents::FileContents;
use crate::scenario::{RowOrigin, Setting};
use crate::systems::{self, RuleSet};
use crate::words::quoted;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

/// A row's parent is what its own `system` and `extends` come to.
type RowParent = Result<Option<Arc<BaseScenario>>, Error>;

pub(super) struct RowReader<'a> {
    files: &'a dyn Files,
    list: &'a OpenList<'a>,
    pub(super) columns: Vec<Column>,
    /// The parents go by the cells that name them, so that each is read once.
    parents: HashMap<(String, String), RowParent>,
    /// The bases and the parents keep each rule set alive, so its address names it.
    meanings: HashMap<(*const RuleSet, usize), ColumnMeaning>,
}

/// This is a row for one of its casters. Its origin does not yet say which row it is.
pub(super) struct LaidRow {
    pub(super) rule_set: Arc<RuleSet>,
    pub(super) contents: FileContents,
    pub(super) origin: RowOrigin,
    /// Each key that the row sets is here with its column's heading.
    pub(super) headings: Vec<(String, String)>,
}

impl<'a> RowReader<'a> {
    pub(super) fn new(files: &'a dyn Files, list: &'a OpenList<'a>, columns: Vec<Column>) -> Self {
        Self { files, list, columns, parents: HashMap::new(), meanings: HashMap::new() }
    }

    /// Faults of one column that have the same fix have one cause, and are shown as one.
    fn fault(
        &self,
        kind: DiagnosticKind,
        row: &Row,
        column: usize,
        (message, fix): Fault,
    ) -> Error {
        let heading = self.columns.get(column).map(|it| &it.heading).filter(|it| !it.is_empty());
        let heading = heading.map_or(cells::letters(column), |heading| quoted(heading));
        let cause = format!("{} {column} {fix}", self.list.source.name);
        Diagnostic::new(kind, format_args!("row {}, column {heading}: {message}", row.number))
            .fixed_by(fix)
            .at(self.list.place(&row.cells[column].span))
            .in_row(row.number, cause)
            .into()
    }

    /// Gives the filled cells of a row that have some role, with their columns.
    pub(super) fn filled<'r>(&self, row: &'r Row, role: ColumnRole) -> Vec<(usize, &'r Cell)> {
        let has_the_role =
            |column: usize| self.columns.get(column).is_some_and(|it| it.role == role);
        let cells = row.cells.iter().enumerate();
        cells.filter(|&(column, cell)| !cell.text.is_empty() && has_the_role(column)).collect()
    }

    /// Gives a row's own targets, each written as after `--target`.
    pub(super) fn targets(&self, row: &Row) -> Vec<(String, Location)> {
        let targets = self.filled(row, ColumnRole::Target).into_iter().map(|(column, cell)| {
            let figure = columns::targeted(&self.columns[column].key).unwrap_or_default();
            (columns::target(figure, &cell.text), self.list.place(&cell.span))
        });
        targets.collect()
    }

    pub(super) fn parent(&mut self, row: &Row) -> RowParent {
        let [system, extends] = [ColumnRole::System, ColumnRole::Extends]
            .map(|role| self.filled(row, role).first().copied());
        let text = |cell: Option<(usize, &Cell)>| {
            cell.map_or(String::new(), |(_, cell)| cell.text.clone())
        };
        if let Some(known) = self.parents.get(&(text(system), text(extends))) {
            return known.clone();
        }
        let in_the_cell = |column: usize, error: Error| match error.diagnostics() {
            [Diagnostic { location: None, kind, message, fix, .. }] => self.fault(
                *kind,
                row,
                column,
                (
                    message.clone(),
                    fix.clone().unwrap_or("name a file by its path from the list's folder".into()),
                ),
            ),
            _ => error,
        };
        let read = || {
            let rule_set = system
                .map(|(column, cell)| {
                    systems::named(&cell.text, self.list.path, None, self.files)
                        .map_err(|error| in_the_cell(column, error))
                })
                .transpose()?;
            let file = extends
                .map(|(column, cell)| {
                    BaseScenario::read(self.files, &beside(self.list.path, &cell.text))
                        .map_err(|error| in_the_cell(column, error))
                })
                .transpose()?;
            Ok(match (rule_set.zip(system), file) {
                (Some((rule_set, _)), None) => Some(BaseScenario {
                    name: String::new(),
                    file: PathBuf::new(),
                    rule_set,
                    contents: FileContents::default(),
                }),
                (Some((rule_set, _)), Some(file)) if rule_set.builds_on(&file.rule_set) => {
                    Some(BaseScenario { rule_set, ..file })
                }
                (Some((_, (column, _))), Some(file)) => {
                    let clash = (
                        format!("the row extends a {} scenario", file.rule_set.name),
                        "leave this cell empty".into(),
                    );
                    return Err(self.fault(BadValue, row, column, clash));
                }
                (None, file) => file,
            }
            .map(Arc::new))
        };
        let read = read();
        self.parents.insert((text(system), text(extends)), read.clone());
        read
    }

    pub(super) fn read(
        &mut self,
        row: &Row,
        bases: &[BaseScenario],
    ) -> Result<Vec<LaidRow>, Error> {
        self.refuse_a_stray_quote(row)?;
        let parent = self.parent(row)?;
        let rule_set = |base: &BaseScenario| {
            parent.as_ref().map_or(Some(base.rule_set.clone()), |own| {
                [(&own.rule_set, &base.rule_set), (&base.rule_set, &own.rule_set)]
                    .into_iter()
                    .find(|(one, other)| one.builds_on(other))
                    .map(|(one, _)| one.clone())
            })
        };
        let mut casters =
            Vec::from_iter(bases.iter().filter_map(|base| Some((rule_set(base)?, base))));
        casters.extend(
            parent.as_deref().filter(|_| bases.is_empty()).map(|own| (own.rule_set.clone(), own)),
        );
        if casters.is_empty() {
            let why = if bases.is_empty() {
                "has no system"
            } else {
                "is of a system that no --with file has"
            };
            let lacking = Diagnostic::new(MissingKey, format_args!("row {} {why}", row.number));
            return Err(lacking.fixed_by("name a caster's scenario with --with FILE, or add a column `system` or `extends`").at(self.list.place(&row.span)).in_row(row.number, format!("{} {why}", self.list.source.name)).into());
        }

        let rule_sets = Vec::from_iter(casters.iter().map(|(rule_set, _)| &**rule_set));
        self.refuse_a_quoted_ritual(row, &rule_sets)?;
        let cells = self.filled(row, ColumnRole::Key);
        let settings =
            Error::gather(cells.iter().map(|&(column, _)| self.settings(row, column, &rule_sets)))?;
        let inherited = parent.as_ref().map(|it| it.contents.ritual_keys()).unwrap_or_default();
        let laid_over = |(place, (rule_set, base)): (usize, (Arc<RuleSet>, &BaseScenario))| {
            let (mut own, mut headings) = (
                FileContents { given: serde_json::json!({}), ..FileContents::default() },
                Vec::<(String, String)>::new(),
            );
            let (mut set, mut set_in) = (Vec::<&Setting>::new(), Vec::new());
            for (&(column, cell), setting) in cells
                .iter()
                .zip(&settings)
                .filter_map(|(cell, each)| Some((cell, each[place].as_ref()?)))
            {
                let key = setting.address.to_string();
                if set.iter().any(|other| other.address.overlaps(&setting.address)) {
                    return Err(self.fault(
                        BadValue,
                        row,
                        column,
                        (
                            format!("another column sets `{key}` too"),
                            format!(
                                "keep one as your own, with --column \"{}=none\"",
                                self.columns[column].heading
                            )
                            .into(),
                        ),
                    ));
                }
                set.push(setting);
                set_in.push(column);
                own.places.push((key.clone(), self.list.place(&cell.span)));
                headings.push((key, self.columns[column].heading.clone()));
            }
            let mut contents = parent
                .as_ref()
                .filter(|_| !bases.is_empty())
                .map_or_else(FileContents::default, |parent| parent.contents.clone());
            contents.extend_with(base.contents.clone());
            contents.extend_with(own);
            contents.stop_drawing(|key| {
                set.iter().any(|it| key.is_at_or_below(&it.address.to_string()))
            });
            for (setting, &column) in set.iter().zip(&set_in) {
                setting
                    .apply(&mut contents.given)
                    .map_err(|fault| self.fault(BadValue, row, column, fault))?;
            }
            let described = || {
                Vec::from_iter(
                    set.iter()
                        .map(|it| it.address.setting_in_words(&it.address.in_words(), &it.value)),
                )
                .join(", ")
            };
            let ritual = contents.given["name"].as_str().map_or_else(described, String::from);
            let ritual = if ritual.is_empty() {
                format!("Row {}", row.number)
            } else {
                crate::words::shortened(&ritual, 200)
            };
            let origin = RowOrigin {
                ritual,
                caster: base.name.clone(),
                caster_file: (!bases.is_empty()).then(|| base.file.clone()),
                place: self.list.place(&row.span),
                own_keys: inherited
                    .iter()
                    .chain(headings.iter().map(|it| &it.0))
                    .cloned()
                    .collect(),
                row: None,
            };
            Ok(LaidRow { rule_set, contents, origin, headings })
        };
        casters.into_iter().enumerate().map(laid_over).collect()
    }

    pub(super) fn refuse_a_stray_quote(&self, row: &Row) -> Result<(), Error> {
        row.stray_quote(&self.list.source.text, self.list.dialect).map_or(Ok(()), |column| {
            let message = "a quotation mark is never closed, so what follows it ran into this cell";
            Err(self.fault(
                Syntax,
                row,
                column,
                (message.into(), "close it, or take it out".into()),
            ))
        })
    }

    /// Two stray quotation marks can look like a note of several lines, and hide the rituals between them.
    fn refuse_a_quoted_ritual(&mut self, row: &Row, rule_sets: &[&RuleSet]) -> Result<(), Error> {
        let column = row.cells.iter().position(Cell::has_several_lines);
        let Some(column) = column.filter(|_| !self.list.dialect.is_of_a_workbook) else {
            return Ok(());
        };
        let (source, columns) = (self.list.source.clone(), self.list.header.cells.len());
        let written = &source.text[row.span.clone()];
        let width = |line: &Row| {
            1 + written[line.span.clone()].matches(char::from(self.list.dialect.separator)).count()
        };
        let lines = Vec::from_iter(cells::rows(
            written,
            Dialect { has_quoting: false, ..self.list.dialect },
        ));
        // A real note leaves its first line short of the columns after it.
        if width(&lines[0]) < columns {
            return Ok(());
        }
        let ends_in_inches = row.cells[column].text.ends_with(|c: char| c.is_ascii_digit());
        let widths = Vec::from_iter(lines.iter().map(width));
        for (mut line, width) in lines.into_iter().zip(widths).skip(1) {
            line.cells.iter_mut().for_each(|cell| cell.span = row.span.clone());
            let keys =
                Vec::from_iter(self.filled(&line, ColumnRole::Key).into_iter().map(|(key, _)| key));
            let sets_a_key = keys.into_iter().any(|key| {
                let settings = self.settings(&line, key, rule_sets).unwrap_or_default();
                settings
                    .iter()
                    .flatten()
                    .any(|setting| !matches!(setting.address.shape(), Shape::Text(_)))
            });
            if width > column && sets_a_key || width == columns && ends_in_inches {
                let message =
                    "this cell runs over several lines, and one of them reads like a ritual's row";
                let fix = "if it is one, take out the quotation marks around it; if not, put the cell on one line";
                return Err(self.fault(Syntax, row, column, (message.into(), fix.into())));
            }
        }
        Ok(())
    }

    /// Gives a cell's setting in each system that has its key. One of them must.
    fn settings(
        &mut self,
        row: &Row,
        column: usize,
        rule_sets: &[&RuleSet],
    ) -> Result<Vec<Option<Setting>>, Error> {
        let Column { heading, key, .. } = self.columns[column].clone();
        if heading.is_empty() {
            let fix = "give it one; a cell with a separator in it needs quotes";
            let fault = ("this column has no heading".into(), fix.into());
            return Err(self.fault(UnknownKey, row, column, fault));
        }
        for &rule_set in rule_sets {
            self.meanings
                .entry((rule_set, column))
                .or_insert_with(|| columns::meaning(rule_set, &key));
        }
        let meanings = rule_sets
            .iter()
            .map(|&rule_set| &self.meanings[&(std::ptr::from_ref(rule_set), column)]);
        let is_known =
            meanings.clone().any(|meaning| !matches!(meaning, ColumnMeaning::Unknown(_)));
        let setting = |meaning: &ColumnMeaning| match meaning {
            ColumnMeaning::Key(address) => {
                match columns::value(address, &row.cells[column].text, self.list.dialect) {
                    Ok(value) => Ok(Some(address.to(value))),
                    Err(fault) if self.list.is_mistaken_for(column, address) => {
                        let fix = format!(
                            "`{address}` takes {}; if the column is your own, add --column \"{heading}=none\"",
                            address.shape().described()
                        );
                        Err(self.fault(BadValue, row, column, (fault.0, fix.into())))
                    }
                    Err(fault) => Err(self.fault(BadValue, row, column, fault)),
                }
            }
            ColumnMeaning::Unknown(_) if is_known => Ok(None),
            ColumnMeaning::Unknown(fault) | ColumnMeaning::Ambiguous(fault) => {
                Err(self.fault(UnknownKey, &self.list.header, column, fault.clone()))
            }
        };
        meanings.map(setting).collect()
    }
}
