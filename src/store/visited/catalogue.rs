//! A visited set of hashes alone. It says which earlier child each seems to repeat, for an
//! [archive](crate::store::Archive) to confirm.

use super::planned::Planned;
use super::{Forecast, Visited};
use crate::search::{Limit, Search};
use crate::store::archive::{Address, Repeat};
use crate::store::bins::deal_with_places;
use crate::store::table::{Line, Matches, marked, marks_in};
use crate::store::{Bin, fetched, prefetch, reserve_long, shard_of};

/// The half of a hash that the index lacks, and the first child that had that hash.
#[derive(Clone, Copy)]
struct Card {
    low: u32,
    first: Address,
}

/// Shards sit side by side, so each gets cache lines of its own.
#[repr(align(128))]
pub(crate) struct Catalogue<'a> {
    cards: Vec<Card>,
    /// Its lease covers the cards too.
    index: Planned<'a, Line>,
    matches: Matches,
    /// Each shard gets a bin of every batch, so all count alike.
    batches: u32,
    /// The cards of this batch and of later ones are in order. Those before were shuffled by a split.
    first_in_order: u32,
}

impl<'a> Catalogue<'a> {
    pub fn new(search: &'a Search) -> Self {
        Self {
            cards: Vec::new(),
            index: Planned::new(search),
            matches: Matches::default(),
            batches: 0,
            first_in_order: 0,
        }
    }
}

impl Visited for Catalogue<'_> {
    type Key = u64;

    #[inline(always)]
    fn key_bytes() -> usize {
        size_of::<u64>() + size_of::<Repeat>() + Matches::BYTES_EACH
    }

    #[inline(always)]
    fn deal(hashes: impl Iterator<Item = u64>, bins: &mut [Bin<u64>]) {
        deal_with_places(bins, |codes| codes.extend(hashes.map(marked)));
    }

    fn prefetch(&self, _: u64) {}

    fn contains(&self, _: &Bin<u64>, _: usize) -> bool {
        unreachable!("only an archive can say that a hash stands for a state")
    }

    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit> {
        self.index.expect(forecast)
    }

    fn admit(&mut self, bin: &mut Bin<u64>) -> Result<(), Limit> {
        let Self { cards, index, matches, batches, .. } = self;
        let batch = std::mem::replace(batches, batches.checked_add(1).ok_or(Limit::Memory)?);
        u32::try_from(cards.len() + bin.codes.len()).map_err(|_| Limit::Memory)?;
        let (mut is_new, mut repeats) = (std::mem::take(&mut bin.is_new), std::mem::take(&mut bin.repeats));
        repeats.clear();
        repeats.reserve(bin.codes.len());
        index.admit(bin.codes.len(), &mut is_new, |Planned { table, lease, .. }, some, is_new| {
            let codes = &bin.codes[some.clone()];
            let place = |at: usize| bin.place(some.start + at) as u32;
            let card = |at: usize| Card { low: codes[at] as u32, first: Address { batch, place: place(at) } };
            reserve_long(cards, codes.len(), lease)?;
            table.push_unmatched(codes, is_new, matches);
            cards.extend(matches.added.iter().map(|&at| card(at as usize)));
            let list = cards.as_ptr();
            for (_, &(at, likely)) in
                fetched(matches.pairs(is_new), |&(_, likely)| prefetch(list.wrapping_add(likely as usize)))
            {
                let (at, likely) = (at as usize, likely as usize);
                let is_same = |held: usize| cards[held].low == codes[at] as u32;
                // Equal hashes have one mark, so they all come to look further, in order, or none does.
                match if is_same(likely) { Some(likely) } else { table.position(codes[at], is_same) } {
                    Some(held) => repeats.push(Repeat { place: place(at), of: cards[held].first }),
                    None => {
                        cards.push(card(at));
                        table.push_position(codes[at]);
                        is_new[at / 64] |= 1 << (at % 64);
                    }
                }
            }
            Ok(())
        })?;
        (bin.is_new, bin.repeats, bin.batch) = (is_new, repeats, batch);
        Ok(())
    }

    fn forget_before(&mut self, batch: u32) -> Result<(), Limit> {
        if batch <= self.first_in_order {
            return Ok(());
        }
        let (cards, search) = (&mut self.cards, self.index.lease.search());
        let old = cards.partition_point(|card| card.first.batch < batch);
        let mut index = Planned::new(search);
        index.reserve(cards.len() - old)?;
        let Planned { table, lease, .. } = std::mem::replace(&mut self.index, index);
        cards.drain(..old);
        table.drain(search, |lines| {
            let kept =
                marks_in(lines).filter_map(|(mark, position)| Some((mark, position.checked_sub(old)?)));
            self.index.table.insert_positions(kept);
            Ok(())
        })?;
        drop(lease);
        self.index.lease.add(cards.capacity() * size_of::<Card>())
    }

    /// The cards are copied.
    fn can_split(&self) -> bool {
        self.index.can_be_copied()
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        let mut lists = vec![Vec::new(); count];
        let indices = self.index.split(count, |lines, indices| {
            for (mark, position) in marks_in(lines) {
                let card = self.cards[position];
                let code = mark | u64::from(card.low);
                let shard = shard_of(code, count);
                indices[shard].reserve(1)?;
                reserve_long(&mut lists[shard], 1, &mut indices[shard].lease)?;
                indices[shard].table.push_position(code);
                lists[shard].push(card);
            }
            Ok(())
        })?;
        let shard = |(cards, index)| Self {
            cards,
            index,
            matches: Matches::default(),
            batches: self.batches,
            first_in_order: self.batches,
        };
        Ok(lists.into_iter().zip(indices).map(shard).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::search::Limits;
    use crate::store::bins::{clear, merge_verdicts};
    use crate::store::hash;

    #[test]
    fn it_names_the_first_child_with_each_hash_that_it_has_not_forgotten() {
        let limits = Limits::default();
        let search = Search::new(&limits, 0);
        // Four hashes share each mark.
        let code = |n: u64| hash(&(n / 4)) << 32 | n;
        let (mut random, mut model) = (fastrand::Rng::with_seed(1), HashMap::new());
        let (mut shards, mut bins) = (vec![Catalogue::new(&search)], Vec::new());
        for batch in 0..30 {
            if batch == 12 {
                shards = shards.remove(0).split(3).unwrap();
            } else if batch % 5 == 4 {
                shards.iter_mut().for_each(|shard| shard.forget_before(batch - 3).unwrap());
                // What came before the split is forgotten only all at once.
                model.retain(|_, &mut (first, _)| first >= batch - 3 || batch == 14);
            }
            let numbers = Vec::from_iter((0..random.usize(..3_000)).map(|_| random.u64(..10_000)));
            bins.resize_with(shards.len(), Bin::default);
            clear(&mut bins, |_| ());
            Catalogue::deal(numbers.iter().copied().map(code), &mut bins);
            shards.iter_mut().zip(&mut bins).for_each(|(shard, bin)| shard.admit(bin).unwrap());
            merge_verdicts(&mut bins);

            let mut firsts = vec![None; numbers.len()];
            bins[0].granted().flatten().for_each(|at| firsts[at] = Some((batch, at as u32)));
            for &Repeat { place, of } in bins.iter().flat_map(|bin| &bin.repeats) {
                assert_eq!(firsts[place as usize].replace((of.batch, of.place)), None);
            }
            let expected = (0..).zip(numbers).map(|(at, n)| Some(*model.entry(n).or_insert((batch, at))));
            assert_eq!(firsts, Vec::from_iter(expected), "{batch}");
        }
    }
}
