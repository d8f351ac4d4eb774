use std::cell::{Cell, RefCell};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use extfield_prover::{Prover, prove};
use rusqlite::Connection;
use tempfile::TempDir;

use super::devices;
use super::proofs::{circle, whir};
use crate::Gpu;
use crate::plan::race::race;
use crate::plan::stage::Stage;
use crate::plan::step::Candidate;
use crate::plan::{Entry, Machine, Plan, Router, Staleness, Step};

fn file() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cache/plan.sqlite");
    (folder, path)
}

fn won_by(candidate: &str, seconds: f64) -> [Entry; 1] {
    let (candidate, time) = (candidate.into(), Some(seconds));
    [Entry { candidate, median_seconds: time, p95_seconds: time, fault: None, winner: true }]
}

fn router(gpu: Option<&Gpu>, path: &Path) -> (Router, String) {
    let notes = RefCell::new(String::new());
    (Router::new(gpu, Some(path), &|note| notes.borrow_mut().push_str(&note)), notes.take())
}

#[test]
fn a_race_is_won_by_the_fastest_that_is_right() {
    let candidates = ["cpu", "wrong", "wrong later", "erratic", "steady"]
        .map(|name| Candidate { name, tuning: None });
    let calls = &Cell::new(0);
    let entries = race(&candidates, |seed| {
        move |candidate: Candidate| {
            calls.set(calls.get() + 1);
            let (micros, right) = match candidate.name {
                "cpu" => (500, true),
                "wrong" => (1, false),
                "wrong later" => (2, seed != 3),
                "erratic" => (if calls.get() % 5 == 0 { 400 } else { 100 }, true),
                _ => (101, true),
            };
            Ok((Duration::from_micros(micros), vec![seed as u32, right.into()]))
        }
    })
    .unwrap();
    let summary = |e: &Entry| (e.median_seconds.is_some(), e.fault.is_some(), e.winner);
    let (sound, winner) = ((true, false, false), (true, false, true));
    assert_eq!(
        entries.iter().map(summary).collect::<Vec<_>>(),
        [sound, (false, true, false), (true, true, false), sound, winner]
    );
}

#[test]
fn every_kernel_finishes_its_race() {
    let Some(gpu) = devices().first() else { return };
    for step in Step::all(&[whir("koalabear-ext4"), circle()], 9) {
        let entries = step.race(Some(gpu)).unwrap();
        assert!(
            entries.len() > 1 && entries.iter().all(|entry| entry.fault.is_none()),
            "{entries:?}"
        );
        assert_eq!(entries.iter().filter(|entry| entry.winner).count(), 1);
    }
}

#[test]
fn every_race_is_kept_and_the_latest_counts() {
    let ((_folder, path), machine, key) = (file(), Machine::new(None), Step::grind(16).key());
    let mut plan = Plan::open(&path).unwrap();
    for winner in ["first", "second"] {
        plan.record(&machine, &key, &won_by(winner, 1.0)).unwrap();
    }
    let races = Plan::open(&path).unwrap().races(&machine).unwrap();
    assert_eq!((races.len(), &races[0].key, races[0].stale), (1, &key, None));
    assert_eq!(races[0].entries, won_by("second", 1.0));
    let count = "SELECT count(*) FROM entries";
    assert_eq!(Connection::open(&path).unwrap().query_row(count, [], |row| row.get(0)), Ok(2));

    let rebuilt = Machine { shader_hash: "other".into(), ..machine.clone() };
    assert_eq!(plan.races(&rebuilt).unwrap()[0].stale, Some(Staleness::Outdated));
    assert!(plan.races(&Machine { device: "other".into(), ..machine }).unwrap().is_empty());
}

#[test]
fn eight_samples_a_quarter_off_make_a_race_stale() {
    let ((_folder, path), machine, key) = (file(), Machine::new(None), Step::grind(16).key());
    let mut plan = Plan::open(&path).unwrap();
    let mut after = |samples: &[f64]| {
        plan.record(&machine, &key, &won_by("cpu", 1.0)).unwrap();
        let id = plan.races(&machine).unwrap()[0].id;
        plan.observe(&samples.iter().map(|&seconds| (id, seconds)).collect::<Vec<_>>()).unwrap();
        plan.races(&machine).unwrap().remove(0)
    };
    assert_eq!(after(&[1.0, 2.0]).live_seconds, Some(1.2));
    assert_eq!(after(&[1.3; 8]).stale, Some(Staleness::Drifted));
    assert_eq!(after(&[1.3; 7]).stale, None);
    assert_eq!(after(&[0.7; 8]).stale, Some(Staleness::Drifted));
    assert_eq!(after(&[1.2; 20]).stale, None);
}

#[test]
fn writers_share_a_new_file() {
    let ((_folder, path), machine) = (file(), Machine::new(None));
    std::thread::scope(|scope| {
        for bits in [1..8, 8..15, 15..22] {
            scope.spawn(|| {
                let mut plan = Plan::open(&path).unwrap();
                for key in bits.map(|bits| Step::grind(bits).key()) {
                    plan.record(&machine, &key, &won_by("cpu", 1.0)).unwrap();
                }
            });
        }
    });
    assert_eq!(Plan::open(&path).unwrap().races(&machine).unwrap().len(), 21);
}

#[test]
fn other_files_are_refused_untouched_and_stop_no_proof() {
    let folder = tempfile::tempdir().unwrap();
    let [text, foreign, newer] = ["text", "foreign", "newer"].map(|name| folder.path().join(name));
    fs::write(&text, "stage,winner\n".repeat(99)).unwrap();
    Connection::open(&foreign).unwrap().execute_batch("CREATE TABLE mine (x)").unwrap();
    Plan::open(&newer).unwrap();
    Connection::open(&newer).unwrap().pragma_update(None, "user_version", 2).unwrap();
    let workload = whir("koalabear-ext4");
    for (path, cause) in [
        (&*text, "not a database"),
        (&foreign, "another program's"),
        (&newer, "version is 2"),
        (folder.path(), "not a plain file"),
    ] {
        let before = fs::read(path).ok();
        let (router, notes) = router(None, path);
        assert!(notes.contains(cause), "{notes}");
        Prover::new().engine(Arc::new(router)).prove(&workload, 0).unwrap();
        assert_eq!(fs::read(path).ok(), before);
    }
}

#[test]
fn the_router_follows_the_nearest_winner() {
    let Some(gpu) = devices().first() else { return };
    let ((_folder, path), machine) = (file(), Machine::new(Some(gpu)));
    let mut plan = Plan::open(&path).unwrap();
    plan.record(&machine, &Step::grind(8).key(), &won_by("gpu-unrolled", 1.0)).unwrap();
    plan.record(&machine, &Step::grind(12).key(), &won_by("cpu", 1.0)).unwrap();
    let old = Machine { driver: "old".into(), ..machine.clone() };
    plan.record(&old, &Step::grind(16).key(), &won_by("gpu-looped", 1.0)).unwrap();
    // A drifted race is still followed.
    plan.observe(&[(plan.races(&machine).unwrap()[0].id, 9.0); 8]).unwrap();

    let (router, notes) = router(Some(gpu), &path);
    assert!(notes.contains("stale steps (2)"), "{notes}");
    let unrolled = |bits| router.choose(Step::grind(bits)).map(|tuning| tuning.unrolled);
    assert_eq!([4, 8, 9, 11, 16].map(unrolled), [None, Some(true), Some(true), None, None]);
    assert_eq!(unrolled(30).is_some(), !gpu.adapter().software);
}

#[test]
fn a_planned_proof_is_the_cpus_and_leaves_its_timings() {
    let Some(gpu) = devices().first() else { return };
    let ((_folder, path), machine) = (file(), Machine::new(Some(gpu)));
    let (mut plan, workload) = (Plan::open(&path).unwrap(), whir("koalabear-ext4"));
    for step in Step::all(std::slice::from_ref(&workload), 30) {
        let last = step.candidates().pop().unwrap();
        plan.record(&machine, &step.key(), &won_by(last.name, 1.0)).unwrap();
    }
    let router = Arc::new(router(Some(gpu), &path).0);
    let proof = Prover::new().engine(router.clone()).prove(&workload, 2).unwrap();
    assert_eq!(proof.encode(), prove(&workload, 2).unwrap().encode());
    router.save_timings(&|note| panic!("{note}"));
    let races = plan.races(&machine).unwrap();
    let commits = races.iter().filter(|race| race.key.stage == "commit");
    assert_eq!(commits.map(|race| race.live_samples).collect::<Vec<_>>(), [1, 1]);
}

#[test]
fn a_circle_stark_goes_whole_to_the_side_with_the_lesser_sum() {
    let Some(gpu) = devices().first() else { return };
    let ((_folder, path), machine, workload) = (file(), Machine::new(Some(gpu)), circle());
    let mut steps = Step::all(std::slice::from_ref(&workload), 30);
    steps.retain(|step| step.key().stage.starts_with("circle-"));
    assert_eq!(steps.len(), Stage::ALL.len());
    let mut plan = Plan::open(&path).unwrap();
    let mut on_device = |seconds: [f64; 5]| {
        for (step, seconds) in steps.iter().zip(seconds) {
            let entries = [won_by("cpu", 1.0), won_by("gpu", seconds)].concat();
            plan.record(&machine, &step.key(), &entries).unwrap();
        }
        router(Some(gpu), &path).0.choose_circle(workload.circle().unwrap()).is_some()
    };
    assert!(on_device([1.1, 1.1, 1.1, 1.1, 0.1]));
    assert!(!on_device([0.9, 0.9, 0.9, 0.9, 2.0]));
}
