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
/// With fewer words than this for each block, bitmaps take more memory than a table.
const LEAST_A_BLOCK: usize = 48;
/// So sparse a directory finds nine blocks in ten at its first try. A second costs a mispredicted branch.
const SLOTS_A_BLOCK: usize = 4;
/// A directory of this size stays in the nearer caches.
const CACHED_BYTES: usize = 1 << 18;
const LINES_AT_ONCE: usize = 256;

/// The name of a word's block, which is its first word.
#[inline(always)]
fn block_of(word: u64) -> u64 {
    word - word % BLOCK
}

/// A hash of a block's name.
#[inline(always)]
fn spread(block: u64) -> u64 {
    let sum = half_times(block >> BLOCK_BITS, 0x85eb_ca6b).wrapping_add(half_times(block >> 32, 0xc2b2_ae35));
    half_times(sum ^ sum >> 32, 0x7feb_352d) << 32
}

/// The name of a block, and where its bitmap starts. A free slot is all zeros, and so stands for block zero.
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
    fn index_of(&self, word: u64) -> Option<usize> {
        index_by(self.buckets.get(self.slot_for(block_of(word)))?, word)
    }
}

/// Which word of all the bitmaps holds the bit of a word, if the entry is that of its block.
#[inline(always)]
fn index_by(&[name, start]: &Entry, word: u64) -> Option<usize> {
    (word ^ name < BLOCK).then(|| (start + (word ^ name) / 64) as usize)
}

#[inline(always)]
fn has_bit(bits: u64, word: u64) -> bool {
    bits >> (word % 64) & 1 == 1
}

/// The index of a word whose block lies further on in the directory, or is new.
const NOWHERE: usize = usize::MAX;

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
            let blocks = words_in(lines).map(|mixed| block_of(unmix(mixed)));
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
        self.directory.fetcher()(spread(block_of(word)));
    }

    #[inline(always)]
    pub fn contains(&self, word: u64) -> bool {
        self.directory.index_of(word).is_some_and(|at| has_bit(self.bits[at], word))
    }

    /// Adds words, and gives `is_new` a bit for each. Returns how many it took: all, or a multiple of 64 if they
    /// grow too thin for bitmaps.
    pub fn insert_while_dense(&mut self, all: &[u64], is_new: &mut Vec<u64>) -> Result<usize, Limit> {
        let mut words = all;
        let most = most_blocks(self.expected.max(self.len + words.len()), self.search());
        let mut slots = [0; AHEAD];
        is_new.clear();
        fastest!({
            while !words.is_empty() && self.directory.len() <= most {
                let due;
                (due, words) = words.split_at(words.len().min(AHEAD));
                self.guess_slots(due, &mut slots);
                for (some, slots) in due.chunks(64).zip(slots.as_chunks_mut::<64>().0) {
                    // Where it knows the length, the optimiser unrolls the loops.
                    let were_clear = match some.as_array::<64>() {
                        Some(all) => self.set_bits(all, slots)?,
                        None => self.set_bits(some, slots)?,
                    };
                    self.len += were_clear.count_ones() as usize;
                    is_new.push(were_clear);
                }
            }
            Ok(all.len() - words.len())
        })
    }

    /// Notes where in the directory each word's block most likely is, a vector of words at a time.
    #[inline(always)]
    fn guess_slots(&self, words: &[u64], slots: &mut [usize; AHEAD]) {
        // Another core may have written the words, and then the processor does not look far enough ahead.
        prefetch_run(words.as_ptr().wrapping_add(2 * AHEAD), AHEAD);
        let directory = &self.directory.buckets[..];
        for (slot, &word) in slots.iter_mut().zip(words) {
            // A length of half a word spares the vectors a multiplication. A wrong slot would only be a miss.
            *slot = home(spread(block_of(word)), directory.len() as u32 as usize);
        }
        if size_of_val(directory) > CACHED_BYTES {
            slots[..words.len()].iter().for_each(|&slot| prefetch(directory.as_ptr().wrapping_add(slot)));
        }
    }

    /// Sets the bits of up to 64 words, and returns a bit for each that was clear. Most are not, and to write would
    /// hold up the next loads, so all are tested first. Meanwhile their `slots` are replaced by their indices.
    #[inline(always)]
    fn set_bits(&mut self, words: &[u64], slots: &mut [usize; 64]) -> Result<u64, Limit> {
        let (directory, bits) = (&self.directory.buckets[..], &self.bits[..]);
        let mut held = u64::MAX;
        for (slot, &word) in slots.iter_mut().zip(words).rev() {
            let is_held;
            (*slot, is_held) = match index_by(&directory[*slot], word) {
                Some(at) => (at, has_bit(bits[at], word)),
                None => {
                    std::hint::cold_path();
                    let at = directory.get(*slot + 1).and_then(|entry| index_by(entry, word));
                    at.map_or((NOWHERE, false), |at| (at, has_bit(bits[at], word)))
                }
            };
            held = (held << 1) + u64::from(is_held);
        }
        let mut were_clear = 0;
        for turn in ones(!held) {
            let (word, at) = (words[turn], slots[turn]);
            let at = if at == NOWHERE { self.make_index(word)? } else { at };
            were_clear |= u64::from(!has_bit(self.bits[at], word)) << turn;
            self.bits[at] |= 1 << (word % 64);
        }
        Ok(were_clear)
    }

    /// Where the bit of a word is. It adds the block if that is new.
    #[cold]
    fn make_index(&mut self, word: u64) -> Result<usize, Limit> {
        let in_next = self.bits.len() + (word % BLOCK / 64) as usize;
        self.directory.index_of(word).map_or_else(|| self.add_block(block_of(word)).map(|()| in_next), Ok)
    }

    #[cold]
    fn add_block(&mut self, block: u64) -> Result<(), Limit> {
        let Self { directory, bits, lease, .. } = self;
        let slots = (directory.len() + 1) * SLOTS_A_BLOCK;
        if directory.buckets.len() < slots {
            directory.grow(directory.grown_bytes(slots), lease)?;
        }
        reserve_long(bits, WORDS_A_BLOCK, lease)?;
        directory.enter([block, bits.len() as u64]);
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
            let start = shard.make_index(block)?;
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
    if is_spare { few } else { paying }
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
