//! In WebAssembly there is no polars, so this groups and sorts the rows of a book's tables in its place.

use crate::engine::Numbered;

pub(super) fn groups(keys: &[String]) -> Vec<Vec<usize>> {
    let (mut seen, mut groups) = (Numbered::default(), Vec::new());
    for (place, key) in keys.iter().enumerate() {
        let (group, is_new) = seen.number(&key);
        groups.extend(is_new.then(Vec::new));
        groups[group as usize].push(place);
    }
    groups
}

pub(super) fn order(figures: &[Option<f64>], is_descending: bool) -> Vec<usize> {
    let key =
        |&at: &usize| figures[at].map_or(f64::INFINITY, |it| if is_descending { -it } else { it });
    let mut places = Vec::from_iter(0..figures.len());
    places.sort_by(|a, b| key(a).total_cmp(&key(b)));
    places
}
