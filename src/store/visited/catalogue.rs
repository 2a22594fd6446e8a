//! A visited set of hashes alone. It says which earlier child each seems to repeat, for an
//! [archive](crate::store::Archive) to confirm.

use super::planned::Planned;
use super::{Forecast, Visited};
use crate::search::{Limit, Search};
use crate::store::archive::{Address, Repeat};
use crate::store::bins::deal_with_places;
use crate::store::pages::take_back;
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
}

impl<'a> Catalogue<'a> {
    pub fn new(search: &'a Search) -> Self {
        Self { cards: Vec::new(), index: Planned::new(search), matches: Matches::default(), batches: 0 }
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

    fn prefetch(&self, code: u64) {
        self.index.table.fetcher()(code);
    }

    fn contains(&self, bin: &Bin<u64>, at: usize) -> bool {
        self.index
            .table
            .position(bin.codes[at], |held| self.cards[held].low == bin.codes[at] as u32)
            .is_some()
    }

    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit> {
        self.index.expect(forecast)
    }

    fn admit(&mut self, bin: &mut Bin<u64>) -> Result<(), Limit> {
        let Self { cards, index, matches, batches } = self;
        let batch = std::mem::replace(batches, batches.checked_add(1).ok_or(Limit::Memory)?);
        u32::try_from(cards.len() + bin.codes.len()).map_err(|_| Limit::Memory)?;
        let (mut is_new, mut repeats) = (std::mem::take(&mut bin.is_new), std::mem::take(&mut bin.repeats));
        let read = repeats.len();
        repeats.clear();
        take_back(&mut repeats, read);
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
        let (cards, search) = (&mut self.cards, self.index.lease.search());
        let old = cards.iter().take_while(|card| card.first.batch < batch).count();
        let mut index = Planned::new(search);
        index.reserve(2 * (cards.len() - old))?;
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
        let shard =
            |(cards, index)| Self { cards, index, matches: Matches::default(), batches: self.batches };
        Ok(lists.into_iter().zip(indices).map(shard).collect())
    }
}
