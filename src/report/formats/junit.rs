//! Writes what `check` found as JUnit XML.

use maud::html;

pub(crate) struct TestCase {
    pub(crate) name: String,
    /// A failure has a headline, and then the details.
    pub(crate) failure: Option<(String, String)>,
}

/// Tools insist on times. They are 0, so that the same findings give the same file.
pub(crate) fn write(cases: &[TestCase]) -> String {
    let failures = cases.iter().filter(|case| case.failure.is_some()).count();
    let suites = html! {
        testsuites tests=(cases.len()) failures=(failures) time="0" {
            testsuite name="augury check" tests=(cases.len()) failures=(failures) errors="0" skipped="0" time="0" {
                @for case in cases {
                    "\n" testcase classname="balance" name=(case.name) time="0" {
                        @if let Some((message, details)) = &case.failure {
                            failure message=(message) { (details) }
                        }
                    }
                }
                "\n"
            }
        }
    };
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", suites.into_string())
}

pub(crate) fn is_junit(bytes: &[u8]) -> bool {
    String::from_utf8_lossy(bytes).contains("<testsuite")
}
