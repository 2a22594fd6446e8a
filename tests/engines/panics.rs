//! A plugin's panic reaches the caller, and leaves the threads fit for the next search.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use statewalk::Objective;

use crate::contestants::{Contestant, PACES};
use crate::graph::Graph;
use crate::hinted::{Hinted, Hints};
use crate::judge::Trial;

struct Fault;

/// Asks a question of a puzzle that panics on a worker thread, and then of one that does not.
fn expect_fault(hints: Hints, ask: impl Fn(&Hinted)) {
    let graph = Graph::mirrored_circulant(211, &[(1, 1), (15, 1)]).with_goals([67]);
    let caller = thread::current().id();
    let fail_on_a_worker = |_| {
        if thread::current().id() != caller {
            // Unlike `panic!`, this prints nothing.
            resume_unwind(Box::new(Fault));
        }
        // Or else the caller could do it all before a worker has woken.
        thread::sleep(Duration::from_millis(1));
    };
    let faulty = Hinted::new(&graph, hints).watched_by(&fail_on_a_worker);
    let panic =
        catch_unwind(AssertUnwindSafe(|| ask(&faulty))).expect_err("no worker ran, or its panic was lost");
    assert!(panic.is::<Fault>());
    ask(&Hinted::new(&graph, hints));
}

#[test]
fn from_a_worker_of_any_engine() {
    let graph = Graph::chain(1);
    let hints = Hints { reversal: true, horizon_slack: Some(0), ..Hints::NONE };
    for trial in Trial::all(&Hinted::new(&graph, hints), Objective::Shortest) {
        if trial.pace.threads > 1 && trial.contestant != Contestant::AStar {
            println!("{trial:?}");
            expect_fault(hints, |puzzle| _ = trial.solve(puzzle));
        }
    }
}

#[test]
fn from_the_caller_while_others_work() {
    let graph = Graph::mirrored_circulant(211, &[(1, 1), (15, 1)]).with_goals([67]);
    let (caller, hints) =
        (thread::current().id(), Hints { reversal: true, horizon_slack: Some(0), ..Hints::NONE });
    let mut panics = 0;
    for trial in Trial::all(&Hinted::new(&graph, hints), Objective::Shortest) {
        let has_company = AtomicBool::new(false);
        let fail_in_company = |_| {
            if thread::current().id() != caller {
                has_company.store(true, Relaxed);
            } else if has_company.load(Relaxed) {
                resume_unwind(Box::new(Fault));
            }
        };
        let faulty = Hinted::new(&graph, hints).watched_by(&fail_in_company);
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| trial.solve(&faulty))) {
            assert!(panic.is::<Fault>(), "{trial:?}");
            panics += 1;
        }
    }
    assert!(panics > 0);
}

#[test]
fn from_a_worker_of_a_census() {
    for rank_stride in [None, Some(1)] {
        expect_fault(Hints { rank_stride, ..Hints::NONE }, |puzzle| {
            assert_eq!(PACES[3].solver(puzzle).census().unwrap().outcome.total(), 211);
        });
    }
}
