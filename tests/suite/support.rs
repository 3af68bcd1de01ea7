//! Running the real program in a scratch folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub const SYSTEMS: [&str; 5] = ["true20", "tier", "bash", "immu", "skill-ritual"];

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn program() -> PathBuf {
    std::env::var_os("AUGURY_BIN").map_or(env!("CARGO_BIN_EXE_augury").into(), PathBuf::from)
}

/// Every file below a folder, by its path from there.
pub fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let name =
        |path: &Path| path.strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/");
    files.map(|file| (name(file.path()), std::fs::read(file.path()).unwrap())).collect()
}

pub type Row = BTreeMap<String, String>;

pub fn rows(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes()).into_deserialize().map(Result::unwrap).collect()
}

pub fn figure(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("no {column} in {row:?}"))
}

#[track_caller]
pub fn find<'a>(rows: &'a [Row], wanted: &[(&str, &str)]) -> &'a Row {
    rows.iter()
        .find(|row| wanted.iter().all(|(column, value)| row[*column] == *value))
        .expect("such a row")
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{found} is not {expected}");
}

pub struct Desk(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With copies of the source's worked examples and the benchmark's workloads.
    pub fn with_examples() -> Self {
        Self::new().copying("tests/reference/worked", "").copying("benches/workloads", "workloads")
    }

    /// With the inputs on which users met faults, and the library of scenarios.
    pub fn with_cases() -> Self {
        Self::new().copying("tests/cases", "").copying("scenarios", "scenarios")
    }

    /// With the manual's list of thirty rituals, and its casters in two systems.
    pub fn with_a_book() -> Self {
        Self::new().copying("docs/examples/list", "")
    }

    pub fn copying(self, from: &str, to: &str) -> Self {
        files_in(&root().join(from))
            .iter()
            .for_each(|(name, bytes)| self.write(Path::new(to).join(name), bytes));
        self
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Runs `augury` with these arguments, split as a shell splits them.
    pub fn augury(&self, arguments: &str) -> Ran {
        let mut command = assert_cmd::Command::new(program());
        let output = command
            .current_dir(self.path(""))
            .args(shlex::split(arguments).unwrap())
            .output()
            .unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { code: output.status.code().unwrap_or(-1), out, err }
    }

    /// The program, for a test that needs its process.
    pub fn command(&self, arguments: &str) -> std::process::Command {
        let mut command = std::process::Command::new(program());
        command.current_dir(self.path("")).args(shlex::split(arguments).unwrap());
        command
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "no {old:?} in {name}");
        self.write(name, self.read(name).replace(old, new));
    }

    /// What a command prints, which must exit with this code.
    #[track_caller]
    pub fn exits(&self, code: i32, arguments: &str) -> String {
        let ran = self.augury(arguments);
        assert_eq!(ran.code, code, "augury {arguments}\n{}\n{}", ran.out, ran.err);
        if code == 2 { ran.err } else { ran.out }
    }

    #[track_caller]
    pub fn prints(&self, arguments: &str) -> String {
        self.exits(0, arguments)
    }

    #[track_caller]
    pub fn csv(&self, arguments: &str) -> Vec<Row> {
        rows(&self.prints(&format!("{arguments} --no-report --format csv")))
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.prints(&format!("{arguments} --no-report --format json")))
            .unwrap()
    }
}

/// With every run of white space as one space, so that wrapping does not matter.
pub fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(unwrapped(text).contains(phrase), "no {phrase:?} in:\n{text}");
    }
}

#[track_caller]
pub fn scenario(toml: &str) -> augury::Scenario {
    augury::Scenario::parse("it", toml).unwrap_or_else(|error| panic!("{error}"))
}

/// A rule file by itself, read from memory.
pub fn rules(text: &str) -> Result<augury::Scenario, augury::Error> {
    let files = BTreeMap::from([(PathBuf::from("it.rules"), text)]);
    augury::Draft::read_from(&files, "it.rules")?.scenario()
}

/// A rule file with the outcomes `won` and `lost` and the metric `cost`, whose `attempt` has these lines.
pub fn attempt(top: &str, lines: &str) -> String {
    let body: String = lines.lines().map(|line| format!("    {line}\n")).collect();
    let usual = "won = outcome('Won.', wins=True)\nlost = outcome('Lost.')\ncost = metric('coins')";
    format!("system('It')\n{usual}\n{top}\ndef attempt():\n{body}")
}

/// `None` where the solver has no figure.
#[track_caller]
pub fn exactly(scenario: &augury::Scenario, metric: &str) -> Option<f64> {
    let results = scenario.analyze(augury::Options::default().method(augury::Method::Exact));
    results.unwrap_or_else(|error| panic!("{error}")).estimate(metric).unwrap().exact()
}

#[track_caller]
pub fn solved(scenario: &augury::Scenario, metric: &str) -> f64 {
    exactly(scenario, metric).unwrap()
}
