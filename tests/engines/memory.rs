//! The memory that a search reports, against what it really takes from the allocator.
//!
//! Each search runs on the test's own thread, and its tables stay too small to be mapped.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::Range;

use statewalk::engines::{AStar, Bfs, Enumerate, Iddfs};
use statewalk::{Objective, Puzzle, Solver, Stats, from_fn, from_weighted_fn};

thread_local! {
    /// The bytes that this thread holds, and the most that it has held.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

fn note(change: isize) {
    let (now, peak) = HELD.get();
    HELD.set((now + change, peak.max(now + change)));
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[allow(unsafe_code)]
// SAFETY: every call is passed on unchanged, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(layout.size() as isize);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note(-(layout.size() as isize));
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note(size as isize - layout.size() as isize);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.realloc(block, layout, size) }
    }
}

/// Panics unless the search reports about as much memory as it takes, and gives all of it back.
fn audit(name: &str, search: impl FnOnce() -> Stats) {
    audit_within(0.85..1.2, name, search);
}

fn audit_within(ratios: Range<f64>, name: &str, search: impl FnOnce() -> Stats) {
    HELD.set((0, 0));
    let reported = search().memory as f64;
    let (left, peak) = HELD.get();
    let ratio = reported / peak as f64;
    println!("{name}: {reported} bytes reported, {peak} taken, {left} left: {ratio:.2}");
    assert!(ratios.contains(&ratio), "{name}: {reported} bytes reported, but {peak} taken");
    assert_eq!(left, 0, "{name} leaks");
}

fn solver<P: Puzzle>(puzzle: &P, start: P::State) -> Solver<'_, P> {
    // With a budget of its own it does not ask the system for one, which allocates.
    Solver::new(puzzle, start).threads(1).grain(1 << 10).max_memory(1 << 30)
}

/// Asks each question of a tree of `len` states whose leaves are its goals, or lead nowhere.
fn audit_a_tree<S: Clone + Eq + Hash + Debug + Send + Sync>(
    len: u64,
    state: fn(u64) -> S,
    number: fn(&S) -> u64,
) {
    let children = |at: &S| (3 * number(at) + 1..len.min(3 * number(at) + 4)).map(state);
    let tree = from_fn(children, |at| number(at) == len - 1);
    let ask = || solver(&tree, state(0));
    audit("bfs", || ask().engine(Bfs).solve().unwrap().stats);
    audit("astar", || ask().engine(AStar).solve().unwrap().stats);
    // Its table sets memory aside for what later keys will own.
    audit_within(0.85..3.2, "iddfs", || ask().engine(Iddfs::new()).solve().unwrap().stats);
    audit("census", || ask().census().unwrap().stats);
    audit("distances", || ask().distances().unwrap().stats);
    // This engine takes next to nothing to find their length, so the peak is that of the count.
    audit("solutions", || ask().engine(Iddfs::with_table(0)).solutions().unwrap().stats);

    let bushy = from_fn(children, |at| number(at) >= len / 3);
    audit_within(0.85..1.4, "states", || {
        solver(&bushy, state(0)).engine(Iddfs::with_table(0)).states_on_solutions().unwrap().stats
    });

    // These costs fill the far lists of the queue, and the high halves of the distances.
    let dear = from_weighted_fn(|at| children(at).map(|to| (to.clone(), number(&to) << 30)), |_| false);
    audit("dijkstra", || solver(&dear, state(0)).objective(Objective::Cheapest).solve().unwrap().stats);
}

#[test]
fn small_states_are_accounted_for() {
    audit_a_tree(9_841, |n| n, |&n| n);
}

#[test]
fn wide_states_are_accounted_for() {
    audit_a_tree(3_280, |n| [n; 3], |state| state[0]);
    audit_a_tree(1_093, |n| [n; 12], |state| state[0]);
}

#[test]
fn states_that_own_memory_are_accounted_for() {
    audit_a_tree(3_280, |n| vec![n; 64], |state| state[0]);
    // This is stored whole, and not as the bytes that it hashes.
    audit_a_tree(3_280, |n| (vec![n; 64],), |state| state.0[0]);
}

#[test]
fn starts_that_outgrow_the_budget_are_not_all_copied() {
    let puzzle = from_fn(|_: &(Vec<u64>,)| [], |_| false);
    let solver = Solver::from_starts(&puzzle, (0..2_000).map(|n| (vec![n; 128],)));
    let solver = solver.engine(Bfs).threads(1).grain(1 << 10).max_memory(300_000);
    HELD.set((0, 0));
    assert!(matches!(solver.solve().unwrap().outcome, statewalk::Outcome::Stopped(_)));
    assert!(HELD.get().1 < 330_000, "{:?}", HELD.get());
}

/// Each state of a long path has dead ends beside it, which wait on the stack.
fn audit_a_comb<S: Clone + Eq + Hash + Debug + Send + Sync>(state: fn(u64) -> S, number: fn(&S) -> u64) {
    const LEN: u64 = 2_000;
    let teeth = |n: u64| (n + 4..n + if n.is_multiple_of(4) && n < 4 * LEN { 8 } else { 4 }).map(state);
    let comb = from_fn(|at| teeth(number(at)), |_| false);
    audit("enumerate", || {
        solver(&comb, state(0)).engine(Enumerate).max_depth(2 * LEN).solve().unwrap().stats
    });
}

#[test]
fn a_deep_stack_is_accounted_for() {
    audit_a_comb(|n| n, |&n| n);
    audit_a_comb(|n| [n; 8], |state| state[0]);
    audit_a_comb(|n| vec![n; 64], |state| state[0]);
}

#[test]
fn duplicates_that_are_dropped_leave_the_account() {
    // Every move but the first repeats it.
    let chain = from_fn(|at: &Vec<u64>| vec![vec![at[0] + 1; 64]; 8], |at| at[0] == 60);
    audit_within(0.85..3.2, "iddfs", || {
        solver(&chain, vec![0; 64]).engine(Iddfs::new()).solve().unwrap().stats
    });
}

#[test]
fn the_way_back_is_accounted_for() {
    // With one state at each depth, the record of the way there is much of the memory.
    let chain = from_fn(|&n: &u16| n.checked_add(1), |_| false);
    audit("bfs", || solver(&chain, 0).engine(Bfs).solve().unwrap().stats);
    audit("enumerate", || solver(&chain, 0).engine(Enumerate).max_depth(1 << 12).solve().unwrap().stats);
}

#[test]
fn the_children_of_one_state_are_accounted_for() {
    fn audit_a_star<S: Clone + Eq + Hash + Debug + Send + Sync>(spokes: u64, state: fn(u64) -> S) {
        // The moves all lead back, so only the children that wait take any memory.
        let star = from_fn(|_| (0..spokes).map(|_| state(0)), |_| false);
        audit_within(0.95..1.3, "census", || solver(&star, state(0)).census().unwrap().stats);
    }
    audit_a_star(1 << 14, |n| n);
    audit_a_star(1 << 12, |n| [n; 12]);
    audit_a_star(1 << 10, |n| vec![n; 64]);
}

#[test]
fn distances_past_32_bits_are_accounted_for() {
    const LEN: u64 = 20_000;
    let [near, far] = [1, 1 << 32].map(|cost| {
        let chain = from_weighted_fn(|&n: &u64| (n < LEN).then_some((n + 1, cost)), |_| false);
        let report = solver(&chain, 0).objective(Objective::Cheapest).distances().unwrap();
        assert_eq!(report.outcome.get(&LEN), Some(LEN * cost));
        report.stats.memory as u64
    });
    assert!((near + 3 * LEN..near + 9 * LEN).contains(&far), "{near}, {far}");
}

#[test]
fn one_wide_layer_does_not_make_room_for_its_square() {
    let star = from_fn(|&n: &u64| 1..if n == 0 { 5_000 } else { 0 }, |_| false);
    let report = solver(&star, 0).census().unwrap();
    assert_eq!(report.outcome.depths, [1, 4_999]);
    assert!(report.stats.memory < 4 << 20, "{}", report.stats.memory);
}

#[test]
fn listed_keys_that_fill_the_budget_are_not_copied_for_threads() {
    // A long stem takes over half the budget before the search is wide enough to share.
    const STEM: u64 = 5_000;
    let next = |n: u64| n + 1..if n == STEM { n + 100 } else { (n + 2).min(STEM + 1) };
    let broom = from_fn(|at: &Vec<u64>| next(at[0]).map(|n| vec![n; 16]), |_| false);
    let census = |threads, budget| {
        solver(&broom, vec![0; 16]).threads(threads).grain(16).max_memory(budget).census().unwrap()
    };
    let needed = census(1, 1 << 30).stats.memory;
    let shared = census(2, needed + needed / 4).outcome;
    assert_eq!((shared.stopped, shared.total()), (None, STEM + 100));
}
