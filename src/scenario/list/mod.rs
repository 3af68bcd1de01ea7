//! Reads a list: a spreadsheet of rituals, with a row for each, and a column for each key.

mod cells;
mod columns;
mod writing;

pub(super) use writing::Spreadsheet;

use super::contents::FileContents;
use super::extends::FileHeader;
use super::row_origin::ListRow;
use super::{Draft, RowOrigin, Setting};
use crate::error::DiagnosticKind::{self, BadValue, MissingKey, Syntax, UnknownKey};
use crate::error::{Diagnostic, Error, Fault, Location, MOST_PROBLEMS, Source};
use crate::files::{Files, beside, read_text};
use crate::keys::Shape;
use crate::systems::{self, RuleSet, registry};
use crate::words::{number, quoted};
use cells::{Cell, Dialect, Row};
use columns::{ColumnMeaning, ColumnRole};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// This limits a list's rows, times the casters that each is played for.
const MOST_SCENARIOS: usize = 10_000;
const MOST_COLUMNS: usize = 200;
/// The headings are looked for in so many rows.
const MOST_ABOVE: usize = 20;

/// A base is a scenario that rows are laid over.
pub(super) struct BaseScenario {
    pub(super) name: String,
    pub(super) file: PathBuf,
    pub(super) rule_set: Arc<RuleSet>,
    pub(super) contents: FileContents,
}

/// This is how a list was read, and so how it is written again.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    dialect: Dialect,
    /// The headings are in the row of this number.
    header: usize,
}

impl BaseScenario {
    pub(super) fn read(files: &dyn Files, path: &Path) -> Result<Self, Error> {
        let (rule_set, mut contents) =
            FileHeader::new(path, read_text(files, path)?)?.merged_contents(path, files)?;
        if !contents.problems.is_empty() {
            return Err(Error::of_a_file(contents.problems));
        }
        contents.sweep = None;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = contents.given["name"]
            .as_str()
            .filter(|name| !name.is_empty())
            .unwrap_or(&stem)
            .to_string();
        Ok(Self { name, file: path.into(), rule_set, contents })
    }
}

/// A row's parent is what its own `system` and `extends` come to.
type RowParent = Result<Option<Arc<BaseScenario>>, Error>;

struct ListReader<'a> {
    files: &'a dyn Files,
    path: &'a Path,
    source: Arc<Source>,
    dialect: Dialect,
    header: Row,
    /// The parents go by the cells that name them, so that each is read once.
    parents: HashMap<(String, String), RowParent>,
    /// The bases and the parents keep each rule set alive, so its address names it.
    meanings: HashMap<(*const RuleSet, usize), ColumnMeaning>,
}

/// Finds the dialect and the row under which the most cells are headings that we know.
fn find_the_header(text: &str, bases: &[BaseScenario]) -> Option<(Dialect, Row)> {
    let rule_sets: Vec<_> = if bases.is_empty() {
        registry::all().collect()
    } else {
        bases.iter().map(|base| &*base.rule_set).collect()
    };
    let is_known = |cell: &&Cell| {
        let is_a_key = |&rule_set: &&RuleSet| {
            !matches!(columns::meaning(rule_set, &cell.text), ColumnMeaning::Unknown(_))
        };
        (1..100).contains(&cell.text.len())
            && (matches!(
                ColumnRole::of(&cell.text),
                ColumnRole::System | ColumnRole::Extends | ColumnRole::Target
            ) || rule_sets.iter().any(is_a_key))
    };
    let candidates = b",;\t".iter().flat_map(|&separator| {
        let dialect = Dialect::of(text, separator);
        cells::rows(text, dialect).take(MOST_ABOVE).map(move |row| (dialect, row))
    });
    let known = candidates.map(|(dialect, row)| {
        (row.cells.iter().take(MOST_COLUMNS).filter(is_known).count(), dialect, row)
    });
    let (_, dialect, header) = known
        .filter(|(known, ..)| *known > 0)
        .min_by_key(|(known, _, row)| (std::cmp::Reverse(*known), row.number))?;
    Some((dialect, header))
}

/// Gives a draft of each row for each base. `passed_over` hears of what stands above the headings.
pub(super) fn read(
    files: &dyn Files,
    path: &Path,
    bases: &[BaseScenario],
    passed_over: &mut dyn FnMut(String),
) -> Result<Vec<Draft>, Error> {
    let source = Arc::new(read_text(files, path)?);
    let refuse = |message: &str, fix: &str| {
        Err(Diagnostic::new(Syntax, message)
            .fixed_by(fix)
            .at(Location { source: source.clone(), span: None })
            .into())
    };
    let Some((dialect, header)) = find_the_header(&source.text, bases) else {
        return refuse(
            "this list has no row of headings",
            "above the rituals, put `name` and a key for each column, such as `ritual.kind`",
        );
    };
    let (above, rows): (Vec<Row>, Vec<Row>) = cells::rows(&source.text, dialect)
        .filter(|row| row.number != header.number)
        .partition(|row| row.number < header.number);
    for row in
        above.iter().filter(|row| row.cells.iter().filter(|cell| !cell.text.is_empty()).count() > 1)
    {
        passed_over(format!(
            "{}: row {} stands above the headings, and is passed over",
            source.name, row.number
        ));
    }
    if rows.is_empty() {
        return refuse("this list has headings, but no ritual", "add a row for each");
    } else if rows.len() * bases.len().max(1) > MOST_SCENARIOS || header.cells.len() > MOST_COLUMNS
    {
        let size = format!(
            "this list makes {} scenarios, from {} columns",
            number((rows.len() * bases.len().max(1)) as f64),
            header.cells.len()
        );
        return refuse(&size, "the limits are 10,000 and 200; split it");
    }
    let mut list = ListReader {
        files,
        path,
        source,
        dialect,
        header,
        parents: HashMap::new(),
        meanings: HashMap::new(),
    };
    list.refuse_a_stray_quote(&list.header)?;
    let rows =
        Error::gather(rows.iter().map(|row| list.read(row, bases))).map_err(Error::cut_short)?;

    let has_casters =
        BTreeSet::from_iter(rows.iter().flatten().map(|(.., row_origin)| &row_origin.caster)).len()
            > 1;
    let draft = |(rule_set, mut contents, row_origin): (Arc<RuleSet>, FileContents, RowOrigin)| {
        contents.given["name"] =
            if has_casters { row_origin.full_name() } else { row_origin.ritual.clone() }.into();
        Draft::of_a_row(rule_set, contents, row_origin)
    };
    Ok(rows.into_iter().flatten().map(draft).collect())
}

impl ListReader<'_> {
    fn place(&self, span: &Range<usize>) -> Location {
        Location { source: self.source.clone(), span: Some(span.clone()) }
    }

    fn fault(
        &self,
        kind: DiagnosticKind,
        row: &Row,
        column: usize,
        (message, fix): Fault,
    ) -> Error {
        let heading = self.header.cells.get(column).filter(|heading| !heading.text.is_empty());
        let heading = heading.map_or(cells::letters(column), |heading| quoted(&heading.text));
        let problem =
            Diagnostic::new(kind, format_args!("row {}, column {heading}: {message}", row.number));
        problem.fixed_by(fix).at(self.place(&row.cells[column].span)).into()
    }

    /// Gives the filled cells of a row that have some role, with their columns.
    fn filled<'r>(&self, row: &'r Row, role: ColumnRole) -> Vec<(usize, &'r Cell)> {
        let role_of = |column: usize| {
            self.header
                .cells
                .get(column)
                .map_or(ColumnRole::Key, |heading| ColumnRole::of(&heading.text))
        };
        row.cells
            .iter()
            .enumerate()
            .filter(|&(column, cell)| !cell.text.is_empty() && role_of(column) == role)
            .collect()
    }

    fn parent(&mut self, row: &Row) -> RowParent {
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
                    systems::named(&cell.text, self.path, None, self.files)
                        .map_err(|error| in_the_cell(column, error))
                })
                .transpose()?;
            let file = extends
                .map(|(column, cell)| {
                    BaseScenario::read(self.files, &beside(self.path, &cell.text))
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

    fn read(
        &mut self,
        row: &Row,
        bases: &[BaseScenario],
    ) -> Result<Vec<(Arc<RuleSet>, FileContents, RowOrigin)>, Error> {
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
            return Err(lacking.fixed_by("name a caster's scenario with --with FILE, or add a column `system` or `extends`").at(self.place(&row.span)).into());
        }

        let rule_sets = Vec::from_iter(casters.iter().map(|(rule_set, _)| &**rule_set));
        self.refuse_a_quoted_ritual(row, &rule_sets)?;
        let cells = self.filled(row, ColumnRole::Key);
        let settings = Error::gather(
            cells
                .iter()
                .take(MOST_COLUMNS + MOST_PROBLEMS)
                .map(|&(column, _)| self.settings(row, column, &rule_sets)),
        )?;
        let targets = self.filled(row, ColumnRole::Target).into_iter().map(|(column, cell)| {
            let figure = columns::targeted(&self.header.cells[column].text).unwrap_or_default();
            (columns::target(figure, &cell.text), self.place(&cell.span))
        });
        let targets = Vec::from_iter(targets);
        let layout = Layout { dialect: self.dialect, header: self.header.number };
        let inherited = parent.as_ref().map(|it| it.contents.ritual_keys()).unwrap_or_default();
        let laid_over = |(place, (rule_set, base)): (usize, (Arc<RuleSet>, &BaseScenario))| {
            let (mut own, mut headings) = (
                FileContents { given: serde_json::json!({}), ..FileContents::default() },
                Vec::<(String, String)>::new(),
            );
            let mut set = Vec::<&Setting>::new();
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
                        (format!("another column sets `{key}` too"), "keep one of the two".into()),
                    ));
                }
                set.push(setting);
                own.places.push((key.clone(), self.place(&cell.span)));
                headings.push((key, self.header.cells[column].text.clone()));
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
            for (setting, (_, heading)) in set.iter().zip(&headings) {
                let column = self
                    .header
                    .cells
                    .iter()
                    .position(|cell| cell.text == *heading)
                    .unwrap_or_default();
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
            Ok((
                rule_set,
                contents,
                RowOrigin {
                    ritual,
                    caster: base.name.clone(),
                    caster_file: (!bases.is_empty()).then(|| base.file.clone()),
                    place: self.place(&row.span),
                    own_keys: inherited
                        .iter()
                        .chain(headings.iter().map(|it| &it.0))
                        .cloned()
                        .collect(),
                    row: Some(ListRow {
                        number: row.number,
                        layout,
                        headings,
                        targets: targets.clone(),
                    }),
                },
            ))
        };
        casters.into_iter().enumerate().map(laid_over).collect()
    }

    fn refuse_a_stray_quote(&self, row: &Row) -> Result<(), Error> {
        row.stray_quote(&self.source.text, self.dialect).map_or(Ok(()), |column| {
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
        let Some(column) = row.cells.iter().position(Cell::has_several_lines) else {
            return Ok(());
        };
        let (source, columns) = (self.source.clone(), self.header.cells.len());
        let written = &source.text[row.span.clone()];
        let width = |line: &Row| {
            1 + written[line.span.clone()].matches(char::from(self.dialect.separator)).count()
        };
        let lines =
            Vec::from_iter(cells::rows(written, Dialect { has_quoting: false, ..self.dialect }));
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
        let Some(heading) =
            self.header.cells.get(column).filter(|heading| !heading.text.is_empty())
        else {
            let fix =
                "give it one, or # to pass over it; a cell with a separator in it needs quotes";
            return Err(self.fault(
                UnknownKey,
                row,
                column,
                ("this column has no heading".into(), fix.into()),
            ));
        };
        for &rule_set in rule_sets {
            self.meanings
                .entry((rule_set, column))
                .or_insert_with(|| columns::meaning(rule_set, &heading.text));
        }
        let meanings = rule_sets
            .iter()
            .map(|&rule_set| &self.meanings[&(std::ptr::from_ref(rule_set), column)]);
        let is_known =
            meanings.clone().any(|meaning| !matches!(meaning, ColumnMeaning::Unknown(_)));
        let setting = |meaning: &ColumnMeaning| match meaning {
            ColumnMeaning::Key(address) => {
                match columns::value(address, &row.cells[column].text, self.dialect.separator) {
                    Ok(value) => Ok(Some(address.to(value))),
                    Err(fault) => Err(self.fault(BadValue, row, column, fault)),
                }
            }
            ColumnMeaning::Unknown(_) if is_known => Ok(None),
            ColumnMeaning::Unknown(fault) | ColumnMeaning::Ambiguous(fault) => {
                Err(self.fault(UnknownKey, &self.header, column, fault.clone()))
            }
        };
        meanings.map(setting).collect()
    }
}
