//! This module describes the open files to the page: their keys, their cells, and how they relate.

use crate::toml_text::existing_spelling;
use crate::workspace::{Workspace, is_a_list};
use augury::{Draft, Options, Scenario, Sheet};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// A menu offers so many of a list's rituals.
const MOST_ROWS: usize = 1000;

/// Lists what the form and the questions can offer. A list has the keys of its first row, or else of its first caster.
fn describe_one(workspace: &Workspace, file: &Path) -> Value {
    let study = workspace.study(Options::default());
    let cells = is_a_list(file).then(|| study.cells_of(workspace.text(file)).ok()).flatten();
    let rows =
        is_a_list(file).then(|| study.read_each(&[file.into()]).ok()).flatten().unwrap_or_default();
    let scenario_file =
        if is_a_list(file) { workspace.with.first().map(PathBuf::as_path) } else { Some(file) };
    let draft = rows.first().cloned().or_else(|| workspace.lenient_draft(scenario_file?).ok());
    let scenario = draft.as_ref().and_then(|draft| draft.scenario().ok());
    let sheet = scenario.as_ref().map(|scenario| scenario.ritual().sheet());
    json!({
        "name": draft.as_ref().filter(|_| !is_a_list(file)).map(Draft::name),
        "fields": draft.as_ref().map(Draft::fields),
        "population": draft.as_ref().map(Draft::population_rows).unwrap_or_default(),
        "hasSweep": draft.as_ref().is_some_and(Draft::has_a_saved_sweep),
        "system": sheet.map(Sheet::system),
        "figures": scenario.as_ref().map(Scenario::figures),
        "outcomes": Vec::from_iter(sheet.iter().flat_map(|it| it.outcomes()).map(|it| it.name())),
        "cells": cells,
        "rituals": Vec::from_iter(rows.iter().take(MOST_ROWS).map(Draft::name)),
    })
}

pub fn describe(workspace: &Workspace, files: &[PathBuf]) -> Value {
    let each = files.iter().map(|file| (file.to_string_lossy(), describe_one(workspace, file)));
    json!({ "described": Value::from_iter(each) })
}

/// Says of each file which others it reads, and whether it describes a caster or a ritual.
pub fn relations(workspace: &Workspace, files: &[PathBuf]) -> Value {
    let has = |file: &Path, table: &str| {
        workspace
            .document(file)
            .is_ok_and(|it| it.contains_key(&existing_spelling(it.as_table(), table)))
    };
    let relation = |file: &PathBuf| {
        let reads = workspace.dependencies(file);
        let has_a_ritual = reads.iter().any(|it| has(it, "ritual") || has(it, "step"));
        let relation =
            json!({ "reads": reads, "hasCaster": has(file, "caster"), "hasRitual": has_a_ritual });
        (file.to_string_lossy().into_owned(), relation)
    };
    json!({ "relations": Value::from_iter(files.iter().map(relation)) })
}
