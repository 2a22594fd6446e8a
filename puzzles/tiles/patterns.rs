//! Additive pattern databases with reflection, built once the search is about to cost more than they do.
//!
//! The tiles are split into groups. A group's table holds the fewest moves *of its own tiles* that
//! bring them home, so the groups' values add up. A square board mirrored in its diagonal is as far
//! from the goal as before, which gives a second sum from the same tables.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, TryLockError};
use std::time::Duration;

use statewalk::{Moves, PatternDatabase, Puzzle, Rank, Search};

use super::{Cells, Goal, Shape, Slide, TABLE};

/// The bits of a table's index, for the small tables and the large.
const INDEX_BITS: [u32; 2] = [20, 25];
/// Building a table costs about this many search nodes for each state of its abstraction.
const NODES_PER_STATE: u64 = 4;
/// On a small board, sweeping the unused indices costs more.
const INDICES_PER_NODE: u64 = 2;
/// A pass takes about six times the nodes of the one before, or half as many if it is the last.
const NEXT_PASS: u64 = 3;
const MOST_GROUPS: usize = 6;

#[derive(Debug)]
pub(super) struct Patterns<C>([Tables<C>; 2]);

impl<C: Cells> Patterns<C> {
    pub fn new(shape: &Shape) -> Self {
        Self(INDEX_BITS.map(|bits| Tables::new(shape, (bits / C::BITS) as usize)))
    }

    pub fn best(&self) -> Option<&Tables<C>> {
        self.0.iter().rev().find(|tables| tables.is_built())
    }

    /// Not knowing how much work is to come, it builds the next tier when the work done without it, and the
    /// coming pass, equal its price. Then the total is about twice what foresight would give, at most.
    pub fn build_if_repaid(&self, shape: &Shape, nodes: u64, search: &Search) {
        let Some(Tables { groups, nodes_without, .. }) = self.0.iter().find(|tables| !tables.is_built())
        else {
            return;
        };
        let (spent, coming) = (nodes_without.fetch_add(nodes, Relaxed) + nodes, NEXT_PASS * nodes);
        if spent + coming <= groups.iter().map(|group| group.price).sum::<u64>() + (1 << 16) {
            return;
        }
        groups.iter().for_each(|group| group.build::<C>(shape, search));
        // Waiting for another search to finish a table is cheaper than a long pass without it.
        while groups.iter().any(|group| group.is_being_built() && coming > group.price / 4)
            && search.check().is_ok()
        {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

#[derive(Debug)]
struct Group {
    tiles: Vec<u8>,
    /// The search nodes that take as long as building its table.
    price: u64,
    table: OnceLock<PatternDatabase>,
    /// Searches that find it taken go on to the next group.
    builder: Mutex<()>,
}

impl Group {
    fn new<C: Cells>(shape: &Shape, tiles: &[u8]) -> Self {
        let states: u64 = (0..=tiles.len()).map(|placed| (shape.cells() - placed) as u64).product();
        let indices = 1 << ((tiles.len() as u32 + 1) * C::BITS);
        let price = (NODES_PER_STATE * states).max(indices / INDICES_PER_NODE);
        Self { tiles: tiles.to_vec(), price, table: OnceLock::new(), builder: Mutex::new(()) }
    }

    fn is_being_built(&self) -> bool {
        matches!(self.builder.try_lock(), Err(TryLockError::WouldBlock))
    }

    fn build<C: Cells>(&self, shape: &Shape, search: &Search) {
        let Some(_building) = self.builder.try_lock().ok().filter(|_| self.table.get().is_none()) else {
            return;
        };
        let pattern = Pattern::<C> { shape, tiles: self.tiles.len() as u32, cells: PhantomData };
        let homes = self.tiles.iter().chain([&0]).rev().map(|&tile| shape.home(tile.into()) as u32);
        let goal = homes.fold(0, |state, home| state << C::BITS | home);
        let entries = 1 << (pattern.tiles * C::BITS);
        // If a limit stops it, the search goes on with the bound it has.
        if let Ok(Ok(table)) = PatternDatabase::build(
            &pattern,
            &[goal],
            entries,
            |&state| state as usize & (entries - 1),
            search,
        ) {
            self.table.get_or_init(|| table);
        }
    }
}

/// Where a tile's cell is kept in [`Lookups`].
#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    at: u8,
    group: u8,
}

#[derive(Debug)]
pub(super) struct Tables<C> {
    groups: Vec<Group>,
    group_len: u8,
    /// Those searched while this was the next tier to build.
    nodes_without: AtomicU64,
    /// For the board and for its mirror image: each tile's slot, and what each cell becomes.
    views: [([Slot; TABLE], [u8; TABLE]); 2],
    cells: PhantomData<C>,
}

/// For the board and its mirror image: the tiles' cells in group order, and each group's value.
#[derive(Clone, Copy, Default)]
pub(super) struct Lookups<C> {
    cells: [C; 2],
    values: [u64; 2],
}

impl<C> Lookups<C> {
    #[inline(always)]
    pub fn moves(&self) -> u32 {
        let [direct, mirrored] = self.values.map(|bytes| bytes.wrapping_mul(0x0101_0101_0101_0101) >> 56);
        direct.max(mirrored) as u32
    }
}

impl<C: Cells> Tables<C> {
    fn new(shape: &Shape, group_len: usize) -> Self {
        let Shape { rows, columns, .. } = *shape;
        // Tiles hinder those whose homes are near, so groups are cut from a snake two rows wide,
        // which starts at the blank's home.
        let mut snake: Vec<_> = (1..shape.cells()).collect();
        snake.sort_by_key(|cell| {
            let (band, column) = (cell / columns / 2, cell % columns);
            (band, if band % 2 == 0 { column } else { columns - 1 - column })
        });
        let tile_at =
            |home| (0..shape.cells()).find(|&tile| shape.home(tile) == home).expect("every cell is a home");
        let from_blank = |cell| if shape.goal == Goal::BlankFirst { cell } else { shape.cells() - 1 - cell };
        let order: Vec<_> = snake.into_iter().map(|cell| tile_at(from_blank(cell)) as u8).collect();

        let mut views = [([Slot::default(); TABLE], [0; TABLE]); 2];
        for (is_mirrored, (slots, cells)) in [false, rows == columns].into_iter().zip(&mut views) {
            let view =
                |cell: usize| if is_mirrored { cell % columns * columns + cell / columns } else { cell };
            (0..shape.cells()).for_each(|cell| cells[cell] = view(cell) as u8);
            for (at, &tile) in order.iter().enumerate() {
                slots[tile_at(view(shape.home(tile.into())))] =
                    Slot { at: at as u8, group: (at / group_len) as u8 };
            }
        }
        let groups: Vec<_> = order.chunks(group_len).map(|tiles| Group::new::<C>(shape, tiles)).collect();
        debug_assert!(groups.len() <= MOST_GROUPS);
        let nodes_without = AtomicU64::new(0);
        Self { groups, group_len: group_len as u8, nodes_without, views, cells: PhantomData }
    }

    fn is_built(&self) -> bool {
        self.groups.iter().all(|group| group.table.get().is_some())
    }

    /// A group's value, in its own byte.
    #[inline(always)]
    fn value(&self, cells: C, group: u8) -> u64 {
        let index =
            cells.onwards(group * self.group_len) & ((1 << (u32::from(self.group_len) * C::BITS)) - 1);
        let table = self.groups[usize::from(group)].table.get().expect("only whole tiers are used");
        // A board that parity rules out may look up a dead entry, and is never asked for its value.
        (table.get(index as usize) & 0xff) << (8 * group)
    }

    pub fn look_up(&self, placed: impl Iterator<Item = (u8, u8)>) -> Lookups<C> {
        let mut cells = [C::default(); 2];
        for (tile, cell) in placed.filter(|&(tile, _)| tile != 0) {
            for (cells, (slots, view)) in cells.iter_mut().zip(&self.views) {
                *cells = cells.toggled(slots[usize::from(tile)].at, view[usize::from(cell)]);
            }
        }
        Lookups {
            cells,
            values: cells
                .map(|cells| (0..self.groups.len() as u8).map(|group| self.value(cells, group)).sum()),
        }
    }

    #[inline(always)]
    pub fn after(&self, mut lookups: Lookups<C>, slide: &Slide) -> Lookups<C> {
        for (side, (slots, view)) in self.views.iter().enumerate() {
            let Slot { at, group } = slots[usize::from(slide.tile()) % TABLE];
            let cells = lookups.cells[side]
                .toggled(at, view[usize::from(slide.from()) % TABLE] ^ view[usize::from(slide.to()) % TABLE]);
            lookups.cells[side] = cells;
            lookups.values[side] = lookups.values[side] & !(0xff << (8 * group)) | self.value(cells, group);
        }
        lookups
    }
}

/// The puzzle with only one group's tiles told apart. A state packs their cells, then the blank's.
#[derive(Clone, Copy)]
struct Pattern<'a, C> {
    shape: &'a Shape,
    tiles: u32,
    cells: PhantomData<C>,
}

/// The bits of the state that change, and whether one of the group's tiles moves.
type Change = (u32, bool);

impl<C: Cells> Pattern<'_, C> {
    /// The lowest bit of each field.
    const ONES: u32 = ((1_u64 << (32 / C::BITS * C::BITS)) / ((1 << C::BITS) - 1)) as u32;

    /// The lowest bit of the field of the tile on `cell`, or zero.
    #[inline(always)]
    fn tile_on(&self, state: u32, cell: u8) -> u32 {
        let differences = state ^ (u32::from(cell) * Self::ONES);
        let high_bits = Self::ONES << (C::BITS - 1);
        let zeros =
            !(((differences & !high_bits).wrapping_add(high_bits - Self::ONES)) | differences) & high_bits;
        zeros >> (C::BITS - 1) & ((1 << (self.tiles * C::BITS)) - 1)
    }
}

impl<C: Cells> Puzzle for Pattern<'_, C> {
    type State = u32;
    type Move = Change;
    type Key = u32;

    #[inline(always)]
    fn moves(&self, &state: &u32, out: &mut impl Moves<Change>) {
        let blank = (state >> (self.tiles * C::BITS)) as u8;
        for cell in self.shape.around(blank, blank) {
            let tile = self.tile_on(state, cell);
            out.push((u32::from(cell ^ blank) * (tile | 1 << (self.tiles * C::BITS)), tile != 0));
        }
    }

    #[inline(always)]
    fn apply(&self, state: &u32, (change, _): &Change) -> u32 {
        state ^ change
    }

    /// The table is built outwards from the goal, which is never looked for.
    fn is_goal(&self, _: &u32) -> bool {
        false
    }

    fn canonical_key(&self, &state: &u32) -> u32 {
        state
    }

    #[inline(always)]
    fn cost(&self, _: &u32, &(_, moves_a_tile): &Change) -> u64 {
        moves_a_tile.into()
    }

    fn rank(&self) -> Option<impl Rank<Self>> {
        Some(*self)
    }

    fn is_reversible(&self) -> bool {
        true
    }
}

/// A state is its own index. Most indices are unused, but a lookup then needs no arithmetic.
impl<C: Cells> Rank<Self> for Pattern<'_, C> {
    fn size(&self) -> u64 {
        1 << ((self.tiles + 1) * C::BITS)
    }

    #[inline(always)]
    fn rank(&self, &state: &u32) -> u64 {
        state.into()
    }

    #[inline(always)]
    fn unrank(&self, index: u64) -> Option<u32> {
        Some(index as u32)
    }
}
