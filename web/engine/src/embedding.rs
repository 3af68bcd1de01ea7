//! This module finds the keys that are worth offering to the reader of an embedded answer.

use crate::query::Query;
use crate::workspace::{RequestError, Workspace};
use augury::{Field, Input, Method, Options};
use serde_json::{Value, json};

/// Both answers of a pair have one seed, so a small sample shows whether they differ.
const TRIALS: u64 = 1000;

/// Gives values that a reader might try: the neighbours and the ends of a number, or each choice.
fn alternatives(field: &Field) -> Vec<String> {
    match &field.input {
        &Input::Number { min, max, step } => {
            let now =
                field.value.as_ref().or(field.otherwise.as_ref()).and_then(|it| it.parse().ok());
            let now = now.unwrap_or(min.max(0.0));
            let near = [1.0, -1.0, 10.0, -10.0].map(|steps| (now + steps * step).clamp(min, max));
            near.into_iter().chain([min]).map(|value| value.to_string()).collect()
        }
        Input::Switch => vec!["true".into(), "false".into()],
        Input::Choice { options } | Input::Set { options } => options.clone(),
        _ => Vec::new(),
    }
}

/// Lists the keys of which some value changes a figure. Of the house rules, only those that are set are tried.
pub fn keys_that_matter(workspace: &Workspace, query: &Query) -> Result<Value, RequestError> {
    let options = Options::default().method(Method::ExactOrSampled).trials(TRIALS);
    let study = || workspace.study(options).without_saved_sweeps();
    let usual = query.figures(workspace, study())?;
    let matters = |field: &Field| {
        let differs = |value: &String| {
            let changed = study().set(&format!("{}={value}", field.key));
            query.figures(workspace, changed).is_ok_and(|figures| figures != usual)
        };
        (field.group != "rules" || field.value.is_some()) && alternatives(field).iter().any(differs)
    };
    let fields = workspace.lenient_draft(&workspace.main)?.fields().into_iter();
    Ok(json!({ "keys": Vec::from_iter(fields.filter(matters).map(|field| field.key)) }))
}
