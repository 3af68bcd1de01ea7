//! Gives the library's users results as polars dataframes, with the columns of the CSV files.

use super::csv_files;
use super::data::{ColumnData, DataTable};
use crate::analysis::Results;
use polars_core::prelude::{DataFrame, NamedFrom, Series};

impl DataTable {
    /// A figure that does not exist is null, never NaN or infinite.
    pub(crate) fn to_polars(&self) -> DataFrame {
        let series = self.columns.iter().map(|(name, column)| match column {
            ColumnData::Text(texts) => {
                Series::new(name.into(), Vec::from_iter(texts.iter().map(Option::as_deref)))
            }
            ColumnData::Figure(figures) => {
                let existing = figures.iter().map(|&figure| figure.is_finite().then_some(figure));
                Series::new(name.into(), Vec::from_iter(existing))
            }
            ColumnData::Count(counts) => Series::new(name.into(), counts),
            ColumnData::Flag(flags) => Series::new(name.into(), flags),
        });
        DataFrame::new(self.height, series.map(Series::into).collect())
            .expect("the columns are of one length, with distinct names")
    }
}

impl Results {
    /// Gives a row for each metric, with the columns of `summary.csv`.
    pub fn summary(&self) -> DataFrame {
        csv_files::summary(&[self]).to_polars()
    }

    /// Gives a row for each outcome, with the columns of `outcomes.csv`.
    pub fn outcomes(&self) -> DataFrame {
        csv_files::outcomes(&[self]).to_polars()
    }

    /// Gives a row for each value of each metric, with the columns of `distributions.csv`.
    pub fn distributions(&self) -> DataFrame {
        csv_files::distributions(&[self]).to_polars()
    }

    /// Gives a row for each way in which sampled trials ended, with the columns of `endings.csv`. There is no
    /// table if nothing was sampled, or there were more than 100,000 ways.
    pub fn endings(&self) -> Option<DataFrame> {
        self.kept_endings().map(|_| csv_files::endings(&[self]).to_polars())
    }
}
