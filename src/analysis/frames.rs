//! Groups and sorts the rows of a book's tables, with polars.

use polars_core::prelude::*;

/// Gives the places that share each key, in the order in which the keys first appear. Pivots and
/// joins are made of these groups.
pub(super) fn groups(keys: &[String]) -> Vec<Vec<usize>> {
    let frame = DataFrame::new(keys.len(), vec![Column::new("key".into(), keys)]);
    let places = |group: GroupsIndicator| match group {
        GroupsIndicator::Idx((_, rows)) => rows.iter().map(|&row| row as usize).collect(),
        GroupsIndicator::Slice([first, length]) => {
            (first as usize..(first + length) as usize).collect()
        }
    };
    let groups = frame
        .and_then(|it| Ok(it.group_by_stable(["key"])?.get_groups().iter().map(places).collect()));
    groups.expect("a column of text can be grouped")
}

/// Gives the places of some figures in their order. Equal ones keep theirs, and missing ones come last.
pub(super) fn order(figures: &[Option<f64>], is_descending: bool) -> Vec<usize> {
    let options = SortOptions::default().with_order_descending(is_descending);
    let options = options.with_nulls_last(true).with_maintain_order(true);
    Series::new("figure".into(), figures)
        .arg_sort(options)
        .into_no_null_iter()
        .map(|it| it as usize)
        .collect()
}
