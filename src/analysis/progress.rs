//! Defines the listener that watches a long job and can cancel it.

/// A listener hears how a job is going, from any of its threads, and may cancel it.
pub trait Progress: Sync {
    /// So many more scenarios or cells are to be worked out.
    fn expect(&self, jobs: usize) {
        let _ = jobs;
    }

    /// This share of one of them is done.
    fn advance(&self, share: f64) {
        let _ = share;
    }

    /// The user should hear this at once, as when the solver has given up.
    fn note(&self, note: &str) {
        let _ = note;
    }

    /// Something in the input is probably not what the user meant.
    fn warn(&self, warning: &str) {
        let _ = warning;
    }

    /// This is asked before each scenario or cell, and every few milliseconds of sampling. Once it is true, the
    /// job ends with an error.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Progress for () {}
