//! The library's one door, with no disk behind it.

use augury::{Check, DiagnosticKind, Extras, Fit, Goal, Options, Progress, Study};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

fn files() -> BTreeMap<PathBuf, Vec<u8>> {
    let files = [
        (
            "scenarios/parts/mage.toml",
            "system = 'tier'\ncaster = { skill_die = 10, attribute_die = 8, bonus = 1 }",
        ),
        ("scenarios/small.toml", "extends = 'parts/mage.toml'\nritual.tier = 1"),
        ("scenarios/great/large.toml", "extends = '../parts/mage.toml'\nritual.tier = 3"),
        ("wrong.toml", "system = 'bash'\ncaster.multiplyer = 3\nritual.rank = 3"),
    ];
    files.into_iter().map(|(path, text)| (path.into(), text.into())).collect()
}

#[test]
fn every_question_can_be_asked_of_files_in_memory() {
    let mut files = files();
    let study = Study::new(Options::default().trials(1000)).reading(&files);
    let drafts = study.find(&["scenarios".into()]).unwrap();
    let large = &drafts[0];
    let answers = [
        (study.run(&drafts, &[]), "runs from 18.8% (large) to 96.3% (small)"),
        (study.sweep(large, &["caster.bonus=1..3"], None), "rises from 18.8%"),
        (study.tune(large, "ritual.dc=5..20", "success>=0.5", &[], Fit::Nearest), "DC 11"),
        (study.compare(&drafts), "small is more reliable"),
        (study.levers(large, "success"), "largest lever"),
        (study.best(large, Goal::Maximize("success"), &["cost<=400"]), "highest success"),
    ];
    for (answer, says) in answers {
        let answer = answer.unwrap();
        assert!(answer.sentence().contains(says) && answer.is_met(), "{}", answer.sentence());
        assert_eq!(
            answer.frame().height() + 1,
            answer.csv().split_inclusive(|&byte| byte == b'\n').count()
        );
        assert!(
            answer.files(Extras::default()).unwrap().iter().any(|(path, _)| path == "index.html")
        );
    }

    let baseline = study.accept(&Check::default()).unwrap().baseline().unwrap();
    files.insert("reports/baseline.csv".into(), baseline);
    let study = Study::new(Options::default()).reading(&files);
    assert!(study.check(&Check::default()).unwrap().is_met());
    assert!(!study.set("caster.bonus=2").check(&Check::default()).unwrap().is_met());
}

#[test]
fn a_sheet_and_the_endings_can_be_read() {
    let scenario = Study::new(Options::default())
        .reading(&files())
        .read("scenarios/small.toml")
        .unwrap()
        .scenario()
        .unwrap();
    let sheet = scenario.ritual().sheet();
    assert_eq!(
        (sheet.system(), sheet.outcomes()[1].name(), sheet.metrics()[2].name()),
        ("tier", "failed", "cost")
    );
    let results = scenario.analyze(Options::default()).unwrap();
    assert_eq!(results.endings().unwrap().shape(), (2, 10));
    assert_eq!(
        results.matching(&["outcome=failed"]).unwrap().estimate("success").unwrap().value(),
        Some(0.0)
    );
}

#[test]
fn a_diagnostic_has_its_kind_its_span_and_its_fix() {
    let error = Study::new(Options::default()).reading(&files()).read("wrong.toml").unwrap_err();
    let [problem] = error.diagnostics() else { panic!("{error}") };
    assert_eq!(
        (problem.kind(), problem.file(), problem.span()),
        (DiagnosticKind::UnknownKey, Some("wrong.toml"), Some(23..33))
    );
    assert_eq!(problem.fix().unwrap(), "did you mean `multiplier`?");
}

/// Cancels once so much has been done.
struct Watcher {
    patience: f64,
    expected_and_done: Mutex<(usize, f64)>,
}

impl Progress for Watcher {
    fn expect(&self, jobs: usize) {
        self.expected_and_done.lock().unwrap().0 += jobs;
    }

    fn advance(&self, share: f64) {
        self.expected_and_done.lock().unwrap().1 += share;
    }

    fn is_cancelled(&self) -> bool {
        self.expected_and_done.lock().unwrap().1 > self.patience
    }
}

#[test]
fn progress_adds_up_and_a_job_can_be_cancelled() {
    let files = files();
    let sweep = |trials, patience| {
        let watcher = Watcher { patience, expected_and_done: Mutex::default() };
        let study =
            Study::new(Options::default().trials(trials)).reading(&files).watched_by(&watcher);
        let error = study
            .sweep(&study.read("scenarios/small.toml").unwrap(), &["ritual.tier=1..4"], None)
            .err();
        (error, watcher.expected_and_done.into_inner().unwrap())
    };
    let (error, (expected, done)) = sweep(300_000, f64::INFINITY);
    assert!(error.is_none() && expected == 4 && (done - 4.0).abs() < 1e-9);
    let (error, (_, done)) = sweep(1_000_000_000_000, 0.0);
    assert!(error.unwrap().diagnostics()[0].kind() == DiagnosticKind::Cancelled && done < 0.01);
}
