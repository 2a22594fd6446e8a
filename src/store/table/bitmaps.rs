//! A set of words that lie close together: a bitmap for each [block](BLOCK_BITS) that holds any.

use std::collections::HashSet;

use super::{Line, Slots, Table, words_in};
use crate::cpu::fastest;
use crate::search::{Lease, Limit, Search};
use crate::store::batches::{AHEAD, ones};
use crate::store::bins::BLOCK_BITS;
use crate::store::bucket::home;
use crate::store::pages::{HUGE_PAGE, prefetch, prefetch_run, reserve_long};
use crate::store::word_mix::{half_times, unmix};
use crate::store::{HASHER, shard_of};

const BLOCK: u64 = 1 << BLOCK_BITS;
/// A bitmap, and then the name of its block.
const WORDS_A_BLOCK: usize = BLOCK as usize / 64 + 1;
/// So that the position of any bit fits a `usize`.
const MOST_BLOCKS: usize = usize::MAX / 128 / WORDS_A_BLOCK;
/// With fewer words than this for each block, bitmaps take more memory than a table.
const LEAST_A_BLOCK: usize = 48;
/// So sparse a directory finds nine blocks in ten at its first try. A second costs a mispredicted branch.
const SLOTS_A_BLOCK: usize = 4;
/// A directory of this size stays in the nearer caches.
const CACHED_BYTES: usize = 1 << 18;
const LINES_AT_ONCE: usize = 256;

/// The name of a word's block, which is its first word, and its place there.
#[inline(always)]
fn locate(word: u64) -> (u64, u64) {
    (word - word % BLOCK, word % BLOCK)
}

/// A hash of a block's name.
#[inline(always)]
fn spread(block: u64) -> u64 {
    let sum = half_times(block >> BLOCK_BITS, 0x85eb_ca6b).wrapping_add(half_times(block >> 32, 0xc2b2_ae35));
    half_times(sum ^ sum >> 32, 0x7feb_352d) << 32
}

/// The name of a block, and the position of its first bit. A free slot is all zeros, and so stands for block zero.
type Entry = [u64; 2];

impl Slots for Entry {
    const COUNT: usize = 1;

    fn move_all(entries: &mut [Self], to: &mut Table<Self>) {
        entries.iter().filter(|&&[name, _]| name != 0).for_each(|&entry| to.enter(entry));
    }
}

impl Table<Entry> {
    #[inline(always)]
    fn slot_for(&self, block: u64) -> usize {
        self.scan(spread(block), |&[name, _]| name == block || name == 0)
    }

    fn enter(&mut self, entry: Entry) {
        let at = self.slot_for(entry[0]);
        self.buckets[at] = entry;
        self.len += 1;
    }

    #[inline(always)]
    fn position_of(&self, word: u64) -> Option<usize> {
        let (block, place) = locate(word);
        let &[name, start] = self.buckets.get(self.slot_for(block))?;
        (name == block).then_some((start + place) as usize)
    }
}

/// What is known of some words. Each step is a loop of its own, so that the first takes a vector of them at a time.
struct Found {
    blocks: [u64; AHEAD],
    /// Where in the directory each block most likely is.
    slots: [usize; AHEAD],
    positions: [usize; AHEAD],
}

/// Zero counts as held, as in a table of [lines](Line).
pub(crate) struct Bitmaps<'a> {
    directory: Table<Entry>,
    bits: Vec<u64>,
    len: usize,
    /// Its density is judged as if it held at least so many words.
    expected: usize,
    lease: Lease<'a>,
}

impl<'a> Bitmaps<'a> {
    fn new(expected: usize, search: &'a Search) -> Result<Self, Limit> {
        let (directory, lease) = (Table::new(), search.lease());
        let mut bitmaps = Self { directory, bits: Vec::new(), len: 0, expected, lease };
        bitmaps.add_block(0)?;
        bitmaps.bits[0] = 1;
        Ok(bitmaps)
    }

    /// The words of a table, if they are dense enough and the budget has room for a copy.
    pub fn of(table: &Table<Line>, search: &'a Search) -> Result<Option<Self>, Limit> {
        let copy = || {
            let (mut bitmaps, mut words, mut is_new) =
                (Self::new(table.len(), search)?, Vec::new(), Vec::new());
            for lines in table.buckets.chunks(LINES_AT_ONCE) {
                search.check()?;
                words.clear();
                words.extend(words_in(lines).map(unmix));
                if bitmaps.insert_while_dense(&words, &mut is_new)? < words.len() {
                    return Ok(None);
                }
            }
            Ok(Some(bitmaps))
        };
        match (search.can_spare(table.bytes()) && Self::suit(table, search)?).then(copy) {
            None | Some(Err(Limit::Memory)) => Ok(None),
            Some(copied) => copied,
        }
    }

    /// Whether a table's words seem twice as dense as they need be. If they are far from it, few are read.
    fn suit(table: &Table<Line>, search: &Search) -> Result<bool, Limit> {
        const SAMPLED: usize = 64;
        let most = most_blocks(table.len(), search) / 2;
        let one_in = (most / SAMPLED).next_power_of_two();
        let mut sample = HashSet::with_capacity_and_hasher(most / one_in + 1, HASHER);
        for lines in table.buckets.chunks(LINES_AT_ONCE) {
            search.check()?;
            let blocks = words_in(lines).map(|mixed| locate(unmix(mixed)).0);
            for block in blocks.filter(|block| (spread(*block) >> 32) as usize & (one_in - 1) == 0) {
                if sample.insert(block) && sample.len() * one_in > most {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        self.directory.bytes() + size_of_val(&*self.bits)
    }

    pub fn search(&self) -> &'a Search<'a> {
        self.lease.search()
    }

    #[inline(always)]
    pub fn prefetch(&self, word: u64) {
        self.directory.fetcher()(spread(locate(word).0));
    }

    #[inline(always)]
    pub fn contains(&self, word: u64) -> bool {
        self.directory.position_of(word).is_some_and(|at| self.bits[at / 64] >> (at % 64) & 1 == 1)
    }

    /// Adds words, and gives `is_new` a bit for each. Returns how many it took: all, or a multiple of 64 if they
    /// grow too thin for bitmaps.
    pub fn insert_while_dense(&mut self, all: &[u64], is_new: &mut Vec<u64>) -> Result<usize, Limit> {
        let mut words = all;
        let most = most_blocks(self.expected.max(self.len + words.len()), self.search());
        let mut found = Found { blocks: [0; AHEAD], slots: [0; AHEAD], positions: [0; AHEAD] };
        is_new.clear();
        fastest!({
            while !words.is_empty() && self.directory.len() <= most {
                let due;
                (due, words) = words.split_at(words.len().min(AHEAD));
                // Loads may wait until they know where earlier stores go, so all the bits are found before any is set.
                self.find_bits(due, &mut found)?;
                for some in found.positions[..due.len()].chunks(64) {
                    // Where it knows the length, the optimiser unrolls the loops.
                    let were_clear = match some.as_array::<64>() {
                        Some(all) => set_bits(&mut self.bits, all),
                        None => set_bits(&mut self.bits, some),
                    };
                    self.len += were_clear.count_ones() as usize;
                    is_new.push(were_clear);
                }
            }
            Ok(all.len() - words.len())
        })
    }

    /// Notes the position of each word's bit.
    #[inline(always)]
    fn find_bits(
        &mut self,
        words: &[u64],
        Found { blocks, slots, positions }: &mut Found,
    ) -> Result<(), Limit> {
        // Another core may have written the words, and then the processor does not look far enough ahead.
        prefetch_run(words.as_ptr().wrapping_add(2 * AHEAD), AHEAD);
        let directory = &self.directory.buckets[..];
        let words = &words[..words.len().min(AHEAD)];
        for (at, &word) in words.iter().enumerate() {
            let (block, place) = locate(word);
            // A length of half a word spares the vectors a multiplication. A wrong slot would only be a miss.
            (blocks[at], slots[at], positions[at]) =
                (block, home(spread(block), directory.len() as u32 as usize), place as usize);
        }
        if size_of_val(directory) > CACHED_BYTES {
            slots[..words.len()].iter().for_each(|&slot| prefetch(directory.as_ptr().wrapping_add(slot)));
        }
        // The slots that are done with make room for a list of the words whose blocks lie further on, or are new.
        let mut missed = 0;
        for at in 0..words.len() {
            let start_in = |slot: usize| {
                directory.get(slot).filter(|entry| entry[0] == blocks[at]).map(|entry| entry[1])
            };
            if let Some(start) = start_in(slots[at]) {
                positions[at] += start as usize;
            } else {
                std::hint::cold_path();
                let start = start_in(slots[at] + 1);
                positions[at] += start.unwrap_or(0) as usize;
                slots[missed % AHEAD] = at;
                missed += usize::from(start.is_none());
            }
        }
        for &at in &slots[..missed] {
            positions[at] += self.start_of(blocks[at])?;
        }
        Ok(())
    }

    /// Adds the block if it is new.
    #[inline(always)]
    fn start_of(&mut self, block: u64) -> Result<usize, Limit> {
        let end = 64 * self.bits.len();
        self.directory.position_of(block).map_or_else(|| self.add_block(block).map(|()| end), Ok)
    }

    #[cold]
    fn add_block(&mut self, block: u64) -> Result<(), Limit> {
        let Self { directory, bits, lease, .. } = self;
        let slots = (directory.len() + 1) * SLOTS_A_BLOCK;
        if directory.buckets.len() < slots {
            directory.grow(directory.grown_bytes(slots), lease)?;
        }
        reserve_long(bits, WORDS_A_BLOCK, lease)?;
        directory.enter([block, 64 * bits.len() as u64]);
        bits.resize(bits.len() + WORDS_A_BLOCK - 1, 0);
        bits.push(block);
        Ok(())
    }

    /// Shares the blocks among `count` shards.
    pub fn split(mut self, count: usize) -> Result<Vec<Self>, Limit> {
        let empty = (0..count).map(|_| Self::new(self.len / count, self.search()));
        let mut shards = empty.collect::<Result<Vec<_>, _>>()?;
        self.drain(|block, bitmap| {
            let shard = &mut shards[shard_of(block, count)];
            let start = shard.start_of(block)? / 64;
            for (own, word) in shard.bits[start..].iter_mut().zip(bitmap) {
                shard.len += (word & !*own).count_ones() as usize;
                *own |= word;
            }
            Ok(())
        })?;
        Ok(shards)
    }

    /// Hands over the words of each block, which leaves it fit only to be dropped. They come in no order of their
    /// hashes, so a table may grow as it takes them.
    pub fn drain_words(
        &mut self,
        mut take: impl FnMut(&mut [u64]) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let mut words = Vec::new();
        self.drain(|block, bitmap| {
            words.clear();
            for (first, &bits) in (0..).step_by(64).zip(bitmap) {
                words.extend(ones(bits).map(|at| block + first + at as u64));
            }
            take(&mut words)
        })
    }

    /// Hands over the name and the bitmap of each block, and gives their memory back on the way.
    fn drain(&mut self, mut take: impl FnMut(u64, &[u64]) -> Result<(), Limit>) -> Result<(), Limit> {
        let Self { directory, bits, lease, .. } = self;
        *directory = Table::new();
        while let Some([bitmap @ .., block]) = bits.last_chunk::<WORDS_A_BLOCK>() {
            lease.set(bits.capacity() * size_of::<u64>())?;
            lease.search().check()?;
            take(*block, bitmap)?;
            bits.truncate(bits.len() - WORDS_A_BLOCK);
            if bits.capacity() - bits.len() > bits.len() / 8 + HUGE_PAGE / 64 {
                bits.shrink_to_fit();
            }
        }
        Ok(())
    }
}

/// The blocks that so many words may lie in. A few bitmaps may be thinner than pays in memory, as they are quicker.
fn most_blocks(words: usize, search: &Search) -> usize {
    let (paying, few) = (words / LEAST_A_BLOCK, (words / 8).min(search.grain() / 16));
    let is_spare = few > paying && search.can_spare(few * WORDS_A_BLOCK * size_of::<u64>());
    if is_spare { few } else { paying.min(MOST_BLOCKS) }
}

/// Sets up to 64 bits, and returns a bit for each that was clear. Most are not, and writing their words would hold up
/// the next loads.
#[inline(always)]
fn set_bits(bits: &mut [u64], positions: &[usize]) -> u64 {
    let is_clear = |bits: &[u64], at: usize| !bits[at / 64] >> (at % 64) & 1;
    let doubtful = positions.iter().rfold(0, |doubtful, &at| 2 * doubtful + is_clear(bits, at));
    ones(doubtful).fold(0, |were_clear, turn| {
        let (at, was_clear) = (positions[turn], is_clear(bits, positions[turn]));
        bits[at / 64] |= 1 << (at % 64);
        were_clear | was_clear << turn
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::bucket::assert_spreads_evenly;

    #[test]
    fn any_sixteen_bits_of_a_name_spread_its_slots_evenly() {
        assert_spreads_evenly(BLOCK_BITS, |block| home(spread(block), 256));
    }
}
