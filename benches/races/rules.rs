//! Four plain puzzles of different shape. Every library gets the same moves and the same states.

use std::fmt::Debug;
use std::hash::Hash;
use std::ops::{Deref, DerefMut};

use statewalk::{Moves, Puzzle};

pub trait Rules: Copy + Send + Sync + 'static {
    type State: Clone + Eq + Hash + Debug + Send + Sync;
    type Key: Clone + Eq + Hash + Send + Sync;

    const NAME: &str;
    /// The start, packed.
    const START: u64;

    fn moves(state: &Self::State) -> impl Iterator<Item = u8> + use<Self>;
    fn apply(state: &Self::State, mv: u8) -> Self::State;
    fn key(state: &Self::State) -> Self::Key;
    fn pack(state: &Self::State) -> u64;
    fn unpack(word: u64) -> Self::State;

    /// What the peers call. It allocates nothing but what the children own.
    fn successors(state: &Self::State) -> impl Iterator<Item = Self::State> + use<Self>;
}

/// A plugin with the four required methods and no hint.
pub struct Plain<R: Rules> {
    pub goal: R::State,
}

impl<R: Rules> Puzzle for Plain<R> {
    type State = R::State;
    type Move = u8;
    type Key = R::Key;

    fn moves(&self, state: &R::State, out: &mut impl Moves<u8>) {
        out.extend(R::moves(state));
    }

    fn apply(&self, state: &R::State, &mv: &u8) -> R::State {
        R::apply(state, mv)
    }

    fn is_goal(&self, state: &R::State) -> bool {
        *state == self.goal
    }

    fn canonical_key(&self, state: &R::State) -> R::Key {
        R::key(state)
    }
}

/// The rest of the rules, where a state is one word.
macro_rules! in_one_word {
    ($($parameter:ident)?) => {
        type State = u64;
        type Key = u64;

        fn key(&word: &u64) -> u64 {
            word
        }

        fn pack(&word: &u64) -> u64 {
            word
        }

        fn unpack(word: u64) -> u64 {
            word
        }

        fn successors(&word: &u64) -> impl Iterator<Item = u64> + use<$($parameter)?> {
            Self::moves(&word).map(move |mv| Self::apply(&word, mv))
        }
    };
}

fn set_bits(mut bits: u16) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as u8);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// Low branching: the 15-puzzle, a nibble a cell. A move is the cell whose tile slides.
#[derive(Clone, Copy)]
pub struct Tiles;

impl Tiles {
    fn blank(board: u64) -> u32 {
        let pairs = board | board >> 1;
        (!(pairs | pairs >> 2) & 0x1111_1111_1111_1111).trailing_zeros() / 4
    }

    pub fn manhattan(&board: &u64) -> u64 {
        const STEPS: [[u8; 16]; 16] = {
            let (mut steps, mut at) = ([[0; 16]; 16], 16);
            while at < 256 {
                let (tile, cell): (usize, usize) = (at / 16, at % 16);
                steps[cell][tile] = ((tile / 4).abs_diff(cell / 4) + (tile % 4).abs_diff(cell % 4)) as u8;
                at += 1;
            }
            steps
        };
        (0..16).map(|cell| u64::from(STEPS[cell][(board >> (4 * cell) & 15) as usize])).sum()
    }
}

impl Rules for Tiles {
    const NAME: &str = "tiles";
    const START: u64 = 0xfedc_ba98_7654_3210;

    fn moves(&board: &u64) -> impl Iterator<Item = u8> + use<> {
        let blank = 1_u16 << Self::blank(board);
        set_bits(blank >> 4 | blank >> 1 & 0x7777 | blank << 1 & 0xeeee | blank << 4)
    }

    fn apply(&board: &u64, cell: u8) -> u64 {
        let tile = board >> (4 * cell) & 15;
        board ^ tile << (4 * cell) ^ tile << (4 * Self::blank(board))
    }

    in_one_word!();
}

/// High branching: a stack of pancakes, a nibble each. A move is how many are turned over.
#[derive(Clone, Copy)]
pub struct Pancakes<const LEN: u8 = 14>;

impl<const LEN: u8> Rules for Pancakes<LEN> {
    const NAME: &str = "pancakes";
    const START: u64 = 0xfedc_ba98_7654_3210 % (1 << (4 * LEN));

    fn moves(_: &u64) -> impl Iterator<Item = u8> + use<LEN> {
        2..LEN + 1
    }

    fn apply(&stack: &u64, count: u8) -> u64 {
        const LOW: u64 = 0x0f0f_0f0f_0f0f_0f0f;
        let (bytes, bits) = (stack.swap_bytes(), 4 * count);
        stack >> bits << bits | ((bytes & LOW) << 4 | bytes >> 4 & LOW) >> (64 - bits)
    }

    in_one_word!(LEN);
}

/// Keys that lie close together: a knight on an endless board, with half a word for each coordinate.
#[derive(Clone, Copy)]
pub struct Knight;

impl Rules for Knight {
    const NAME: &str = "knight";
    const START: u64 = 0;

    fn moves(_: &u64) -> impl Iterator<Item = u8> + use<> {
        0..8
    }

    fn apply(&square: &u64, leap: u8) -> u64 {
        const LEAPS: [(i64, i64); 8] =
            [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
        let (right, up) = LEAPS[usize::from(leap)];
        square.wrapping_add_signed((right << 32) + up)
    }

    in_one_word!();
}

/// A state that owns a `Vec`: the Towers of Hanoi on four pegs, as the peg of each of 14 discs. A
/// move is a disc and the peg it goes to. The key is a word or the state again, which may be a struct.
#[derive(Clone, Copy)]
pub struct Hanoi<K = WordKey>(K);

pub trait Keying: Copy + Send + Sync + 'static {
    type State: DerefMut<Target = [u8]> + From<Vec<u8>> + Clone + Eq + Hash + Debug + Send + Sync;
    type Key: Clone + Eq + Hash + Send + Sync;
    const NAME: &str;

    fn of(pegs: &[u8]) -> Self::Key;
}

#[derive(Clone, Copy)]
pub struct WordKey;

impl Keying for WordKey {
    type State = Vec<u8>;
    type Key = u64;
    const NAME: &str = "hanoi";

    fn of(pegs: &[u8]) -> u64 {
        pegs.iter().rfold(0, |word, &peg| word << 2 | u64::from(peg))
    }
}

#[derive(Clone, Copy)]
pub struct VecKey;

impl Keying for VecKey {
    type State = Vec<u8>;
    type Key = Vec<u8>;
    const NAME: &str = "hanoi-vec-key";

    fn of(pegs: &[u8]) -> Vec<u8> {
        pegs.to_vec()
    }
}

#[derive(Clone, Copy)]
pub struct StructKey;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pegs(Vec<u8>);

impl From<Vec<u8>> for Pegs {
    fn from(pegs: Vec<u8>) -> Self {
        Self(pegs)
    }
}

impl Deref for Pegs {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for Pegs {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

impl Keying for StructKey {
    type State = Pegs;
    type Key = Pegs;
    const NAME: &str = "hanoi-struct-key";

    fn of(pegs: &[u8]) -> Pegs {
        Pegs(pegs.to_vec())
    }
}

impl<K: Keying> Rules for Hanoi<K> {
    type State = K::State;
    type Key = K::Key;

    const NAME: &str = K::NAME;
    const START: u64 = 0;

    fn moves(pegs: &K::State) -> impl Iterator<Item = u8> + use<K> {
        let mut tops = [u8::MAX; 4];
        pegs.iter().enumerate().rev().for_each(|(disc, &peg)| tops[usize::from(peg % 4)] = disc as u8);
        let legal = (0..16).map(|pair| u16::from(tops[pair / 4] < tops[pair % 4]) << pair).sum();
        set_bits(legal).map(move |pair| 4 * tops[usize::from(pair / 4 % 4)] + pair % 4)
    }

    fn apply(pegs: &K::State, mv: u8) -> K::State {
        let mut child = pegs.clone();
        child[usize::from(mv / 4)] = mv % 4;
        child
    }

    fn key(pegs: &K::State) -> K::Key {
        K::of(pegs)
    }

    fn pack(pegs: &K::State) -> u64 {
        WordKey::of(pegs)
    }

    fn unpack(word: u64) -> K::State {
        (0..14).map(|disc| (word >> (2 * disc) & 3) as u8).collect::<Vec<_>>().into()
    }

    fn successors(pegs: &K::State) -> impl Iterator<Item = K::State> + use<K> {
        // The iterator may not borrow the parent, and a `Vec` of children would cost an allocation.
        let children: smallvec::SmallVec<_, 6> = Self::moves(pegs).map(|mv| Self::apply(pegs, mv)).collect();
        children.into_iter()
    }
}
