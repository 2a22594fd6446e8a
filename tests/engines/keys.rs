//! Breadth-first search stores each kind of key in its own way, and gives the same answers.

use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use fastrand::Rng;
use statewalk::engines::{Bfs, Bidirectional};
use statewalk::{Moves, Outcome, Puzzle, Solver, from_fn};

use crate::contestants::{PACES, Pace};
use crate::layers::STRETCHED;

/// The opening ends after about a hundred states.
const LONG_OPENING: Pace = Pace { threads: 1, grain: 600 };

/// The first shortest path, the length found from both ends, and the census of a seeded reversible graph.
fn answers<S: Clone + Eq + Hash + Debug + Send + Sync>(
    state: fn(u64) -> S,
    number: fn(&S) -> u64,
    seed: u64,
    Pace { threads, grain }: Pace,
) -> (Vec<u64>, usize, Vec<u64>) {
    const LEN: u64 = 3_000;
    let mut rng = Rng::with_seed(seed);
    // Mirrors that lie close together make many narrow layers, of which a census forgets the old.
    let mirrors = if seed < 3 { [(); 3].map(|()| rng.u64(LEN..2 * LEN)) } else { [LEN, LEN + 1, LEN + 55] };
    let goal = rng.u64(..LEN);
    let moves = |at: &S| {
        let at = number(at);
        mirrors.map(|mirror| (mirror - at) % LEN).into_iter().chain([at ^ 1]).map(state)
    };
    let puzzle = from_fn(moves, |at| number(at) == goal).reversible([state(goal)]);
    let solver = || Solver::new(&puzzle, state(0)).threads(threads).grain(grain);
    let (first, met) =
        (solver().engine(Bfs).solve().unwrap(), solver().engine(Bidirectional).solve().unwrap());
    let path = first.outcome.solved().unwrap().states(&puzzle).map(|at| number(&at)).collect();
    (path, met.outcome.solved().unwrap().moves().len(), solver().census().unwrap().outcome.depths)
}

/// Eight of these share each hash, so nothing but a comparison tells them apart.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Vague<T>(u64, T);

impl<T> Hash for Vague<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0 / 8);
    }
}

#[test]
fn every_kind_of_key_gives_the_answers_of_an_integer() {
    for seed in 0..4 {
        let expected = answers(|n| n, |&n| n, seed, PACES[0]);
        assert!(expected.0.len() == expected.1 + 1 && expected.2.iter().sum::<u64>() > 1_000);
        for pace in STRETCHED.into_iter().chain([LONG_OPENING]) {
            let all = [
                answers(|n| -(n as i32), |&n| -n as u64, seed, pace),
                // The first never become bits. The second do while narrow layers stay near zero, and then cease to.
                answers(|n| n << 20, |&n| n >> 20, seed, pace),
                answers(
                    |n| if (500..2_500).contains(&n) { n << 32 } else { n },
                    |&n| n >> 32 | n & 0xffff,
                    seed,
                    pace,
                ),
                // The second and third outgrow their parts of a word midway.
                answers(
                    |n| (n as i64 / 50 - 30, n as i64 % 50),
                    |&(x, y)| ((x + 30) * 50 + y) as u64,
                    seed,
                    pace,
                ),
                answers(
                    |n| (7_u64, n.saturating_sub(1_500) << 32 | n.min(1_500)),
                    |&(_, n)| (n >> 32) + (n & 0xffff),
                    seed,
                    pace,
                ),
                answers(|n| (0_u32, (n as u32) << 9, 0_u32), |triple| u64::from(triple.1 >> 9), seed, pace),
                answers(|n| Vague(n, ()), |state| state.0, seed, pace),
                answers(|n| Vague(n, Box::new(0)), |state| state.0, seed, pace),
                answers(Box::new, |state| **state, seed, pace),
                answers(|n| [n; 5], |state| state[0], seed, pace),
                answers(|n| vec![n; 2], |state| state[0], seed, pace),
                answers(|n| vec![0_u8; n as usize], |state| state.len() as u64, seed, pace),
            ];
            assert_eq!(all.iter().position(|found| *found != expected), None, "{pace:?}");
        }
    }
}

/// A walk on a grid that wraps around. From the row `late` on, a state also counts its moves, which its key omits.
struct Torus<S> {
    late: u32,
    goal: [u32; 2],
    state: fn([u32; 3]) -> S,
}

const SIDE: u32 = 20;

/// It hashes its first `HASHED` numbers, and compares all.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Numbers<const HASHED: usize>(Vec<u32>);

impl<const HASHED: usize> Hash for Numbers<HASHED> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0[..HASHED].hash(hasher);
    }
}

impl<const HASHED: usize> AsRef<[u32]> for Numbers<HASHED> {
    fn as_ref(&self) -> &[u32] {
        &self.0
    }
}

impl<S: AsRef<[u32]> + Clone + Debug + Eq + Hash + Send + Sync> Puzzle for Torus<S> {
    type State = S;
    type Move = usize;
    type Key = S;

    fn moves(&self, _: &S, out: &mut impl Moves<usize>) {
        out.extend([0, 1]);
    }

    fn apply(&self, state: &S, &axis: &usize) -> S {
        let mut child: [u32; 3] = state.as_ref().try_into().unwrap();
        child[axis] = (child[axis] + 1) % SIDE;
        child[2] += u32::from(child[2] > 0 || child[0] >= self.late);
        (self.state)(child)
    }

    fn is_goal(&self, state: &S) -> bool {
        state.as_ref()[..2] == self.goal
    }

    fn canonical_key(&self, state: &S) -> S {
        (self.state)([state.as_ref()[0], state.as_ref()[1], 0])
    }
}

#[test]
fn a_key_that_begins_as_a_copy_of_its_state_may_merge_states_later() {
    walks_the_torus(Vec::from);
    walks_the_torus(|numbers| Numbers::<3>(numbers.into()));
    // Here no hash tells a key from its state.
    walks_the_torus(|numbers| Numbers::<2>(numbers.into()));
}

fn walks_the_torus<S: AsRef<[u32]> + Clone + Debug + Eq + Hash + Send + Sync>(state: fn([u32; 3]) -> S) {
    const LAST: u32 = SIDE - 1;
    for late in [0, 1, 10, LAST, SIDE] {
        for Pace { threads, grain } in STRETCHED.into_iter().chain([LONG_OPENING, PACES[0]]) {
            let outcome = |goal, is_limited| {
                let torus = Torus { late, goal, state };
                let solver = Solver::new(&torus, state([0; 3])).engine(Bfs);
                // At this depth every key has been met, though the states have no end.
                let solver = if is_limited { solver.max_depth(2 * u64::from(LAST) + 1) } else { solver };
                match solver.threads(threads).grain(grain).solve().unwrap().outcome {
                    Outcome::Solved(solution) => Some(solution.moves().to_vec()),
                    Outcome::Unsolvable => None,
                    stopped => panic!("{stopped:?} from row {late}"),
                }
            };
            for is_limited in [true, false] {
                let first = [vec![0; LAST as usize], vec![1; 7]].concat();
                assert_eq!(outcome([LAST, 7], is_limited), Some(first));
                assert_eq!(outcome([SIDE; 2], is_limited), None);
            }
        }
    }
}

/// A count, and a cache that its key leaves out.
#[derive(Clone, Debug)]
struct Cached(u64, Arc<()>);

impl PartialEq for Cached {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Cached {}

impl Hash for Cached {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

/// Counts up until a thousand caches are alive.
struct Counter;

impl Puzzle for Counter {
    type State = Cached;
    type Move = ();
    type Key = Cached;

    fn moves(&self, state: &Cached, out: &mut impl Moves<()>) {
        out.extend((state.0 < 5_000).then_some(()));
    }

    fn apply(&self, state: &Cached, (): &()) -> Cached {
        Cached(state.0 + 1, state.1.clone())
    }

    fn is_goal(&self, state: &Cached) -> bool {
        Arc::strong_count(&state.1) >= 1_000
    }

    fn canonical_key(&self, state: &Cached) -> Cached {
        Cached(state.0, Arc::default())
    }

    fn heap_bytes(&self, _: &Cached) -> usize {
        1 << 20
    }
}

#[test]
fn states_that_own_more_than_they_hash_are_not_stored_as_keys() {
    let report = Solver::new(&Counter, Cached(0, Arc::default())).engine(Bfs).solve().unwrap();
    assert!(matches!(report.outcome, Outcome::Unsolvable));
}

/// Counts modulo a prime. A state is a number in four bytes, and then as many more as `padding` says.
struct Padded {
    padding: fn(u32) -> u32,
    goal: u32,
}

impl Padded {
    fn state(&self, number: u32) -> Vec<u8> {
        number.to_le_bytes().into_iter().chain((0..(self.padding)(number)).map(|_| 0)).collect()
    }

    fn step(number: u32, factor: u32) -> u32 {
        (number * factor + 1) % 5_003
    }
}

impl Puzzle for Padded {
    type State = Vec<u8>;
    type Move = u32;
    type Key = u32;

    fn moves(&self, _: &Vec<u8>, out: &mut impl Moves<u32>) {
        out.extend(1..4);
    }

    fn apply(&self, state: &Vec<u8>, &factor: &u32) -> Vec<u8> {
        self.state(Self::step(self.canonical_key(state), factor))
    }

    fn is_goal(&self, state: &Vec<u8>) -> bool {
        *state == self.state(self.goal)
    }

    fn canonical_key(&self, state: &Vec<u8>) -> u32 {
        state.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte))
    }
}

#[test]
fn lists_of_any_lengths_that_pack_into_integers_give_the_answers_of_those() {
    // Lengths that differ have the first one as their mean in some stretches.
    let paddings: [fn(u32) -> u32; 5] = [|_| 0, |_| 10, |_| 28, |n| 4 + n % 3, |n| n % 40];
    for goal in [77, 1_234, 5_002] {
        let plain = from_fn(|&n: &u32| [1, 2, 3].map(|factor| Padded::step(n, factor)), |&n| n == goal);
        let solver = || Solver::new(&plain, 0);
        let first = solver().engine(Bfs).solve().unwrap().outcome;
        let path = Vec::from_iter(first.solved().unwrap().states(&plain));
        let depths = solver().census().unwrap().outcome.depths;
        for (padding, Pace { threads, grain }) in
            paddings.into_iter().flat_map(|pad| STRETCHED.map(|pace| (pad, pace)))
        {
            let puzzle = Padded { padding, goal };
            let solver = || Solver::new(&puzzle, puzzle.state(0)).threads(threads).grain(grain);
            let found = solver().engine(Bfs).solve().unwrap().outcome.solved().unwrap();
            let keys = found.states(&puzzle).map(|state| puzzle.canonical_key(&state));
            assert_eq!(Vec::from_iter(keys), path);
            assert_eq!(solver().census_of_classes().unwrap().outcome.depths, depths);
        }
    }
}
