//! What `check` found, as JUnit XML.

use maud::html;

pub(crate) struct Case {
    pub(crate) name: String,
    /// A line, and then the details.
    pub(crate) failure: Option<(String, String)>,
}

pub(crate) fn write(cases: &[Case]) -> String {
    let failures = cases.iter().filter(|case| case.failure.is_some()).count();
    let suites = html! {
        testsuites tests=(cases.len()) failures=(failures) {
            testsuite name="augury check" tests=(cases.len()) failures=(failures) errors="0" skipped="0" {
                @for case in cases {
                    "\n" testcase classname="balance" name=(case.name) {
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
