//! The crate's one error.

use std::fmt;

/// Bad input or a failed write. It prints as a message for the user, with the fix where one is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    message: String,
}

impl Error {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self::rendered(format!("error: {message}"))
    }

    pub(crate) fn with_help(message: impl fmt::Display, help: impl fmt::Display) -> Self {
        Self::new(format_args!("{message}\n  = help: {help}"))
    }

    pub(crate) fn cancelled() -> Self {
        Self::new("the job was cancelled")
    }

    /// A message that has its own `error:` labels.
    pub(crate) fn rendered(message: String) -> Self {
        Self { message }
    }

    /// Every result, or else every error as one.
    pub(crate) fn gather<T>(
        results: impl IntoIterator<Item = Result<T, Self>>,
    ) -> Result<Vec<T>, Self> {
        let (mut values, mut messages) = (Vec::new(), Vec::<String>::new());
        let mut seen = std::collections::HashSet::new();
        for result in results {
            match result {
                Ok(value) => values.push(value),
                Err(error) if seen.insert(error.message.clone()) => messages.push(error.message),
                Err(_) => {}
            }
        }
        if messages.is_empty() { Ok(values) } else { Err(Self::rendered(messages.join("\n\n"))) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
