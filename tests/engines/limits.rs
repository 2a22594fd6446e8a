//! An infinite space, which only a limit can end.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use statewalk::engines::Bfs;
use statewalk::{Cancel, Limit, Moves, Objective, Puzzle, Solver, Stats, from_fn};

use crate::contestants::{CONTESTANTS, Contestant, PACES, Pace};
use crate::judge::Ration;

/// A state of a kilobyte, so that a budget which forgets the heap is far out.
const BYTES: usize = 1024;

fn state(x: u32, y: u32) -> Vec<u32> {
    let mut state = vec![0; BYTES / 4];
    state[..2].copy_from_slice(&[x, y]);
    state
}

/// The plane, with a goal that no search will live to see.
fn plane() -> impl Puzzle<State = Vec<u32>> {
    const FAR: u32 = 1 << 30;
    let steps = [(1, 0), (0, 1), (-1, 0), (0, -1)];
    let around = move |at: &Vec<u32>| {
        steps.map(|(x, y)| state(at[0].wrapping_add_signed(x), at[1].wrapping_add_signed(y)))
    };
    from_fn(around, |at| at[..2] == [FAR, FAR]).reversible([state(FAR, FAR)])
}

fn stop(contestant: Contestant, pace: Pace, ration: Ration) -> Stats {
    let plane = plane();
    let solver = pace.set(Solver::new(&plane, state(0, 0))).engine(contestant.engine()).max_depth(1 << 30);
    let report = ration.impose(solver).solve().unwrap();
    let limit = report.outcome.stopped().map(|stopped| stopped.limit);
    assert_eq!(limit, Some(ration.limit()), "{contestant:?}, {pace:?}");
    report.stats
}

#[test]
fn every_engine_stops_soon_after_its_nodes() {
    const NODES: u64 = 5_000;
    for contestant in CONTESTANTS {
        for pace in PACES {
            let generated = stop(contestant, pace, Ration::Nodes(NODES)).generated;
            // Each thread, and each end of a bidirectional search, counts on its own between checks.
            let most = NODES * (pace.threads as u64 + 1);
            assert!((NODES + 1..most).contains(&generated), "{generated} nodes: {contestant:?}, {pace:?}");
        }
    }
}

#[test]
fn every_engine_stops_on_time_and_on_cancellation() {
    const TIME: Duration = Duration::from_millis(3);
    let cancelled = Cancel::new();
    cancelled.clone().cancel();
    for contestant in CONTESTANTS {
        for pace in PACES {
            assert!(stop(contestant, pace, Ration::Time(TIME)).elapsed >= TIME);
            assert!(stop(contestant, pace, Ration::Cancel(&cancelled)).generated < 1_000);
        }
    }
}

#[test]
fn the_memory_budget_counts_what_states_own() {
    const BUDGET: usize = 1 << 20;
    // Iterative deepening evicts instead of stopping.
    for contestant in [Contestant::Bfs, Contestant::Enumerate, Contestant::Bidirectional, Contestant::AStar] {
        for pace in PACES {
            let Stats { memory, generated, .. } = stop(contestant, pace, Ration::Memory(BUDGET));
            assert!(memory <= BUDGET, "{memory} bytes: {contestant:?}, {pace:?}");
            // A state has four children, so that many nodes hold far more than the budget.
            assert!(generated < (8 * BUDGET / BYTES) as u64, "{generated} nodes: {contestant:?}, {pace:?}");
        }
    }
}

#[test]
fn one_state_cannot_outgrow_the_budget_with_its_children() {
    const BUDGET: usize = 1 << 20;
    let star = from_fn(|_| (0..(3 * BUDGET / BYTES) as u32).map(|y| state(1, y)), |_| false);
    for contestant in [Contestant::Bfs, Contestant::Enumerate, Contestant::AStar] {
        let solver = Solver::new(&star, state(0, 0)).threads(1).engine(contestant.engine()).max_depth(9);
        let report = solver.max_memory(BUDGET).solve().unwrap();
        assert_eq!(report.outcome.stopped().unwrap().limit, Limit::Memory);
        assert!(report.stats.generated < (2 * BUDGET / BYTES) as u64, "{:?}: {contestant:?}", report.stats);
    }
}

#[test]
fn a_small_search_keeps_to_a_small_budget() {
    const SPOKES: u32 = 2_000;
    let spokes = |at: &Vec<u32>| (1..=if at[0] == 0 { SPOKES } else { 0 }).map(|to| vec![to; 30]);
    let star = from_fn(spokes, |at| at[0] == SPOKES);
    let stop = |bytes| {
        let report = Solver::new(&star, vec![0]).engine(Bfs).max_memory(bytes).solve().unwrap();
        report.outcome.stopped().map(|stopped| stopped.limit)
    };
    assert_eq!([stop(1 << 14), stop(1 << 22)], [Some(Limit::Memory), None]);
}

/// An endless chain with slow keys. It cancels the search when a key is made for the second time.
struct SlowKeys {
    cancel: Cancel,
    greatest: AtomicU32,
    remade: AtomicU32,
}

impl Puzzle for SlowKeys {
    type State = u32;
    type Move = ();
    type Key = u32;

    fn moves(&self, _: &u32, out: &mut impl Moves<()>) {
        out.push(());
    }

    fn apply(&self, n: &u32, (): &()) -> u32 {
        n + 1
    }

    fn is_goal(&self, _: &u32) -> bool {
        false
    }

    fn canonical_key(&self, &n: &u32) -> u32 {
        let started = Instant::now();
        while started.elapsed() < Duration::from_micros(30) {}
        if n > 0 && self.greatest.fetch_max(n, Relaxed) >= n {
            self.remade.fetch_add(1, Relaxed);
            self.cancel.cancel();
        }
        n
    }
}

#[test]
fn handing_over_an_opening_heeds_cancellation() {
    let chain = SlowKeys { cancel: Cancel::new(), greatest: 0.into(), remade: 0.into() };
    let report =
        Solver::new(&chain, 0).engine(Bfs).cancel_on(&chain.cancel).max_depth(5_000).solve().unwrap();
    assert!(report.outcome.stopped().is_some() && chain.remade.load(Relaxed) < 100);
}

#[test]
fn every_question_stops() {
    let plane = plane();
    for ration in [Ration::Nodes(2_000), Ration::Memory(1 << 20), Ration::Time(Duration::from_millis(3))] {
        let solver = || ration.impose(Solver::new(&plane, state(0, 0)));
        let solve =
            |objective| solver().objective(objective).solve().unwrap().outcome.stopped().unwrap().limit;
        let limits = [
            solve(Objective::Shortest),
            solve(Objective::Cheapest),
            solve(Objective::Any),
            solver().solutions().unwrap().outcome.stopped().unwrap().limit,
            solver().states_on_solutions().unwrap().outcome.stopped().unwrap().limit,
            solver().distances().unwrap().outcome.stopped().unwrap(),
            solver().census().unwrap().outcome.stopped.unwrap(),
            solver().census_of_classes().unwrap().outcome.stopped.unwrap(),
        ];
        assert_eq!(limits, [ration.limit(); 8]);
    }
}

#[test]
fn progress_is_reported_as_it_is_made() {
    let (plane, cancel, reports) = (plane(), Cancel::new(), Mutex::new(Vec::new()));
    let stop_at_the_third = |stats: &Stats| {
        let mut reports = reports.lock().unwrap();
        reports.push(*stats);
        if reports.len() == 3 {
            cancel.cancel();
        }
    };
    let solver = Solver::new(&plane, state(0, 0)).threads(1).engine(Contestant::CrampedIddfs(0).engine());
    let solver = solver.on_progress(&stop_at_the_third).cancel_on(&cancel).timeout(Duration::from_secs(20));
    let report = solver.solve().unwrap();
    assert_eq!(report.outcome.stopped().unwrap().limit, Limit::Cancelled);

    let reports = [reports.lock().unwrap().as_slice(), &[report.stats]].concat();
    assert_eq!(reports.len(), 4);
    assert!(reports.is_sorted_by(|a, b| a.generated <= b.generated && a.depth <= b.depth));
    assert!(reports[0].generated > 0 && reports[0].depth > 0);
    assert!(reports[2].elapsed >= Duration::from_millis(150), "more than twenty a second: {reports:?}");
}
