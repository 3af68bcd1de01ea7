//! Matches up the scenarios of a comparison, step by step if they are lists, pairs or saved sweeps.

use crate::engine::Numbered;
use crate::error::Error;
use crate::scenario::{Across, Draft, Grid, Look};
use crate::words::{count, list, quoted};

pub(crate) struct Lineup {
    pub(super) sides: Vec<LineupSide>,
    /// The steps have names only if the comparison goes step by step.
    pub(super) across: Option<Across>,
    /// This says whether each step is a ritual of a list.
    pub(super) is_by_ritual: bool,
    /// This is what a reader must know of what was left out.
    pub(super) note: Option<String>,
}

pub(super) struct LineupSide {
    pub(super) name: String,
    /// Each step has a draft, and the settings that made it.
    pub(super) steps: Vec<(Draft, String)>,
}

impl Lineup {
    /// Lines up the rows of several lists, or of one list for several casters; or else files, through their
    /// saved sweeps if all have one.
    pub(crate) fn of(drafts: &[Draft], look: &Look) -> Result<Self, Error> {
        match Self::of_lists(drafts, look)? {
            Some(lineup) => lineup.named(look),
            None => Self::of_files(drafts, look)?.named(look),
        }
    }

    /// Sets the first draft against the second, the third against the fourth, and so on.
    pub(crate) fn in_pairs(drafts: &[Draft], look: &Look) -> Result<Self, Error> {
        let (pairs, []) = drafts.as_chunks::<2>() else {
            return Err(Error::with_help(
                format!("{} do not make pairs", count(drafts.len() as f64, "scenarios")),
                "name an even number",
            ));
        };
        let namings: [fn(&Draft) -> String; 3] = [
            |draft| draft.rule_set.title.clone(),
            |draft| draft.ritual_and_caster().1.into(),
            |draft| draft.stem().into(),
        ];
        let shared = |naming: &fn(&Draft) -> String, side: usize| {
            let name = naming(&pairs[0][side]);
            (!name.is_empty() && pairs.iter().all(|pair| naming(&pair[side]) == name))
                .then_some(name)
        };
        let mut names =
            namings.iter().filter_map(|naming| Some([shared(naming, 0)?, shared(naming, 1)?]));
        let names = names.find(|[first, second]| first != second);
        let names = names
            .unwrap_or(["The first of each pair", "The second of each pair"].map(String::from));
        let side = |side: usize| LineupSide {
            name: names[side].clone(),
            steps: pairs.iter().map(|pair| (pair[side].clone(), pair[side].name())).collect(),
        };
        let steps = pairs.iter().map(|pair| format!("{} / {}", pair[0].name(), pair[1].name()));
        look.label([])?;
        Self {
            sides: [0, 1].map(side).into(),
            across: Some(Across::names(steps)),
            is_by_ritual: drafts.iter().all(Draft::is_of_a_list),
            note: None,
        }
        .named(look)
    }

    fn of_files(drafts: &[Draft], look: &Look) -> Result<Self, Error> {
        let lengths =
            Vec::from_iter(drafts.iter().map(|draft| draft.sweep().map(|sweep| sweep.grid.len())));
        let is_matched = lengths.iter().all(|length| *length == lengths[0]);
        let grid = |draft: &Draft| {
            draft
                .sweep()
                .filter(|_| is_matched)
                .map_or_else(Grid::default, |sweep| sweep.grid.clone())
        };
        let mut grids = Vec::from_iter(drafts.iter().map(grid));
        look.label(grids.iter_mut().flat_map(|grid| &mut grid.axes))?;
        let side = |(draft, grid): (&Draft, &Grid)| LineupSide {
            name: draft.name(),
            steps: (0..grid.len())
                .map(|cell| (draft.with(&grid.settings(cell)), grid.label(cell)))
                .collect(),
        };
        let note = "The saved sweeps are left out: scenarios go step by step only if each has one, of the same length.";
        Ok(Self {
            sides: drafts.iter().zip(&grids).map(side).collect(),
            across: across(&grids),
            is_by_ritual: false,
            note: (!is_matched).then(|| note.into()),
        })
    }

    /// Rows are matched by name; or, where no name is shared, by their order.
    fn of_lists(drafts: &[Draft], look: &Look) -> Result<Option<Self>, Error> {
        let (mut columns, mut rows) = (Numbered::default(), Vec::<Vec<(&str, &Draft)>>::new());
        for draft in drafts {
            let Some(listed) = draft.row_origin() else { return Ok(None) };
            let (column, _) = columns.number(&(draft.path(), listed.caster.as_str()));
            rows.resize(columns.items.len(), Vec::new());
            rows[column as usize].push((&listed.ritual, draft));
        }
        let has_lists = columns.items.iter().any(|(path, _)| *path != columns.items[0].0);
        let by_name = Vec::from_iter(
            rows.iter()
                .map(|rows| std::collections::HashMap::<_, _>::from_iter(rows.iter().copied())),
        );
        let is_shared = |name: &&str| by_name.iter().all(|rows| rows.contains_key(name));
        let shared = Vec::from_iter(rows[0].iter().map(|(name, _)| *name).filter(is_shared));
        if rows.len() < 2 || shared.is_empty() && !has_lists {
            return Ok(None);
        } else if shared.is_empty() && rows.iter().any(|own| own.len() != rows[0].len()) {
            return Err(Error::with_help(
                "the lists share no name, and are not of one length",
                "give rituals that are to be compared the same name",
            ));
        }
        let labels = look.of_casters(drafts)?;
        let side = |(place, &(path, caster)): (usize, &(&str, &str))| {
            let stem = std::path::Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
            let has_casters =
                columns.items.iter().any(|other| other.0 == path && other.1 != caster);
            let caster = labels.get(caster).map_or(caster, |label| label);
            let name = match (has_lists, has_casters) {
                (true, true) => format!("{stem} ({caster})"),
                (true, false) => stem.into(),
                (false, _) => caster.into(),
            };
            let steps = if shared.is_empty() {
                rows[place].clone()
            } else {
                shared.iter().map(|name| (*name, by_name[place][name])).collect()
            };
            LineupSide {
                name,
                steps: steps
                    .into_iter()
                    .map(|(name, draft)| (draft.clone(), name.into()))
                    .collect(),
            }
        };
        let sides = Vec::from_iter(columns.items.iter().enumerate().map(side));
        let unshared = std::collections::BTreeSet::from_iter(
            rows.iter().flatten().map(|(name, _)| *name).filter(|name| !is_shared(name)),
        );
        let more = (unshared.len() > 5).then(|| format!("{} more", unshared.len() - 5));
        let note = match unshared.len() {
            _ if shared.is_empty() => {
                Some("The lists share no name, so their rows are matched in order.".into())
            }
            0 => None,
            _ => Some(format!(
                "Left out, since not all have them: {}.",
                list(
                    unshared.iter().take(5).map(|name| quoted(name).replace('`', "\"")).chain(more),
                    "and"
                )
            )),
        };
        let across = Across::names(sides[0].steps.iter().map(|(_, name)| name.clone()));
        Ok(Some(Self { sides, across: Some(across), is_by_ritual: true, note }))
    }

    /// Takes the author's names for the steps, and numbers any sides that share a name.
    fn named(mut self, look: &Look) -> Result<Self, Error> {
        let steps = self.across.as_ref().map_or(0, |across| across.labels.len());
        if look.steps.len() == steps && steps > 0 {
            self.across = Some(Across::names(look.steps.iter().cloned()));
        } else if !look.steps.is_empty() {
            let message = format!(
                "--step gives {}, and the comparison has {}",
                count(look.steps.len() as f64, "names"),
                count(steps as f64, "steps")
            );
            return Err(Error::with_help(
                message,
                "give one for each; steps come from saved sweeps, lists or --pairs",
            ));
        }
        let names = Vec::from_iter(self.sides.iter().map(|side| side.name.clone()));
        for (number, side) in (1..)
            .zip(&mut self.sides)
            .filter(|(_, side)| names.iter().filter(|name| **name == side.name).count() > 1)
        {
            side.name += &format!(" ({number})");
        }
        Ok(self)
    }
}

/// A step has the words of each sweep that differs there, unless some author has named it.
fn across(grids: &[Grid]) -> Option<Across> {
    let first = grids[0].axes.first()?.across();
    let step = |cell: usize| {
        let named = grids.iter().find_map(|grid| {
            if let [axis] = grid.axes.as_slice() { axis.value_label(cell) } else { None }
        });
        let mut words = Numbered::default();
        grids.iter().for_each(|grid| _ = words.number(&grid.in_words(cell)));
        named.unwrap_or(words.items.join(" / "))
    };
    let is_alike = |grid: &Grid| matches!(grid.axes.as_slice(), [axis] if axis.across().numbers == first.numbers && axis.heading() == first.heading);
    let labels = (0..grids[0].len()).map(step).collect();
    Some(if first.numbers.is_some() && grids.iter().all(is_alike) {
        Across { labels, ..first }
    } else {
        Across::names(labels)
    })
}
