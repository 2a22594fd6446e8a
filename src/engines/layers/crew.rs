//! One layer on several threads, with no lock and no atomic operation on a state.
//!
//! Each worker owns a shard of the visited set. It claims an early stretch of the layer, stages its
//! children, and posts each shard a bin of their keys. A shard takes bins in the order of their
//! stretches and posts back its verdicts, and the worker then gathers the children that proved new.
//!
//! A worker has several stretches under way, so it seldom waits, and a faster one claims more.
//!
//! Where duplicates are [audited](super::audit), a gathered stretch also waits until all earlier ones are shelved.
//! Every shard has judged those already, and gathering waits for nothing.

use std::mem::needs_drop;
use std::ops::Range;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::ledger::{Claimant, Harvest, Ledger, Stretch};
use super::progress::Tally;
use super::{Halt, Hand, Identity, Layers, Rules, Spot};
use crate::hints::{Bound, Pruning};
use crate::puzzle::Puzzle;
use crate::search::{Limit, Meter, Search, lock};
use crate::store::{Bin, Layer, Piece, Segment, Visited};

const USUAL_SHARES: usize = 3;
/// Where states own memory, stretches are [cut by their makers](Ledger::claim) and so differ in length. A worker then
/// needs several short ones to outlast another's long one.
const MOST_SHARES: usize = 5;

/// The keys that the parents at some positions of the layer have for one shard.
struct Offer<K> {
    parents: Range<usize>,
    /// The worker, and which of its shares.
    from: (usize, usize),
    bin: Bin<K>,
}

enum Letter<S, K> {
    Offer(Offer<K>),
    Verdict {
        share: usize,
        shard: usize,
        bin: Bin<K>,
    },
    /// Expanded states, for their maker to drop.
    Spent(Vec<S>),
    /// The archive has another stretch, which an audit may be waiting for.
    Shelved,
    Stop,
}

/// The stretch that a share is working on.
struct Claim<P: Puzzle> {
    /// The position of the first parent.
    start: usize,
    /// The parents that were not staged, where nodes had many more moves than those before.
    rest: Stretch<P>,
    bins_away: usize,
    /// Its new children, until they are recorded.
    harvest: Option<Harvest<P>>,
}

impl<P: Puzzle> Claim<P> {
    fn is_ripe(&self) -> bool {
        self.bins_away == 0 && self.harvest.is_none()
    }
}

/// What the workers of one layer have in common.
struct Crew<'c, 'a, P: Puzzle, B, R, I: Identity<P>> {
    rules: &'c Rules<'a, P, B, R, I>,
    search: &'a Search<'a>,
    spot: Spot<'c, P::State>,
    depth: u64,
    /// The nodes of the layer, by number.
    nodes: Range<u64>,
    keeps_paths: bool,
    /// The children that a share should have.
    load: u64,
    post: Vec<Sender<Letter<P::State, I::Key>>>,
    ledger: Mutex<Ledger<'c, 'a, P>>,
}

struct Worker<'w, 'a, P: Puzzle, I: Identity<P>> {
    number: usize,
    shard: &'w mut I::Set<'a>,
    hand: &'w mut Hand<'a, P, I::Key>,
    claims: [Option<Claim<P>>; MOST_SHARES],
    /// How many of those it may use. The ledger counts on this never falling.
    most_claims: usize,
    inbox: Receiver<Letter<P::State, I::Key>>,
    /// Offers that wait for their turn, and the position whose turn it is.
    offers: Vec<Offer<I::Key>>,
    turn: usize,
    /// The first batch that the archive lacked when it last looked.
    unshelved: u32,
    /// Of the stretch that it staged last.
    recent: Tally,
}

impl<'a, P: Puzzle, B: Bound<P>, R: Pruning<P>, I: Identity<P>> Layers<'a, P, B, R, I> {
    /// `prepare` is first called on each shard, by its own thread.
    pub(super) fn expand_together(
        &mut self,
        layer: &mut Layer<P::State, P::Move>,
        prepare: &(dyn Fn(&mut I::Set<'a>) -> Result<(), Limit> + Sync),
        spot: Spot<P::State>,
    ) -> Result<Tally, Halt> {
        let Self { rules, search, meter, seen, hands, found, progress, .. } = self;
        let count = seen.len();
        hands.resize_with(count, || Hand::EMPTY);
        let (post, inboxes): (Vec<_>, Vec<_>) = (0..count).map(|_| channel()).unzip();
        let (nodes, keeps_paths) = (found.nodes - layer.len() as u64..found.nodes, found.trail.is_some());
        let load = load_for::<P::State>(count, found.nodes, rules.identity.archive().is_some(), search);
        let ledger = Ledger::new(layer, found).into();
        let crew =
            Crew { rules, search, spot, depth: progress.depth, nodes, keeps_paths, load, post, ledger };
        let mut workers: Vec<_> = (seen.iter_mut().zip(hands).zip(inboxes).enumerate())
            .map(|(number, ((shard, hand), inbox))| {
                let claims = [const { None }; MOST_SHARES];
                Worker {
                    number,
                    shard,
                    hand,
                    claims,
                    most_claims: USUAL_SHARES,
                    inbox,
                    offers: Vec::new(),
                    turn: 0,
                    unshelved: 0,
                    recent: progress.last,
                }
            })
            .collect();
        search.together(&mut workers, &|worker| {
            let mut alarm = Alarm(&crew.post);
            match prepare(worker.shard).map_err(Halt::from).and_then(|()| crew.work(worker)) {
                Ok(()) => alarm.0 = &[],
                Err(halt) => {
                    let outcome = &mut crew.ledger().outcome;
                    *outcome = outcome.and(Err(halt));
                }
            }
        });
        crew.ledger().outcome.inspect(|tally| meter.resume(tally.offered.max(tally.expanded), tally.took))
    }
}

impl<'a, P: Puzzle, B, R, I: Identity<P>> Layers<'a, P, B, R, I> {
    /// Frees a layer and a part for each worker, unless the search is abandoned. What a crew has allocated, it frees.
    pub(super) fn dispose(&self, mut layer: Layer<P::State, P::Move>, parts: impl IntoIterator<Item: Send>) {
        let (search, mut parts) = (self.search, parts.into_iter());
        let is_owning = needs_drop::<P::State>() || needs_drop::<I::Key>();
        if !is_owning || self.hands.len() < 2 || search.is_abandoned() || std::thread::panicking() {
            return search.dispose((layer, parts));
        }
        let mut heaps: Vec<_> = self.hands.iter().map(|_| (Vec::new(), parts.next())).collect();
        layer.push(Piece::default());
        layer.pass(layer.len(), |piece| heaps[piece.maker].0.push(piece));
        search.together(&mut heaps, &|heap| drop(std::mem::take(heap)));
    }
}

/// Each claim that a worker holds, after the number of its share.
fn held<P: Puzzle>(claims: &mut [Option<Claim<P>>]) -> impl Iterator<Item = (usize, &mut Claim<P>)> {
    claims.iter_mut().enumerate().filter_map(|(share, claim)| Some((share, claim.as_mut()?)))
}

/// It grows with the crew, so that bins stay long, and with the search, so that they are posted less often;
/// unless the buffers would crowd the budget.
fn load_for<State>(workers: usize, nodes: u64, is_audited: bool, search: &Search) -> u64 {
    const BYTES_A_CHILD: usize = 256;
    let least_eighths = match nodes / 64 < search.grain() as u64 {
        true => 4,
        // A child with a short list is a load of about two. An audit reads children again, and wants them near.
        false if needs_drop::<State>() && !is_audited => 16,
        false => 8,
    };
    let ample = (search.grain() * workers.clamp(least_eighths, 16)).div_ceil(8);
    let is_spare =
        |&load: &usize| search.can_spare(load.saturating_mul(workers * USUAL_SHARES * BYTES_A_CHILD));
    (0..6).map(|halvings| ample.div_ceil(1 << halvings)).find(is_spare).unwrap_or(ample.div_ceil(64)) as u64
}

/// Stops the workers that it still names when it is dropped, by a panic too.
struct Alarm<'p, S, K>(&'p [Sender<Letter<S, K>>]);

impl<S, K> Drop for Alarm<'_, S, K> {
    fn drop(&mut self) {
        self.0.iter().for_each(|worker| _ = worker.send(Letter::Stop));
    }
}

impl<'c, 'a, P: Puzzle, B: Bound<P>, R: Pruning<P>, I: Identity<P>> Crew<'c, 'a, P, B, R, I> {
    fn ledger(&self) -> MutexGuard<'_, Ledger<'c, 'a, P>> {
        lock(&self.ledger)
    }

    fn len(&self) -> usize {
        (self.nodes.end - self.nodes.start) as usize
    }

    /// Does first what other workers may be waiting for.
    fn work(&self, worker: &mut Worker<'_, 'a, P, I>) -> Result<(), Halt> {
        let (mut meter, mut awaited) = (self.search.meter(), None);
        // About as long as a stretch of cheap nodes takes.
        let mut patience = self.search.patience(Duration::from_nanos(10 * self.load));
        while worker.turn < self.len() || worker.claims.iter().any(Option::is_some) {
            for letter in awaited.take().into_iter().chain(worker.inbox.try_iter()) {
                match letter {
                    Letter::Offer(offer) => worker.offers.push(offer),
                    Letter::Verdict { share, shard, bin } => {
                        worker.hand.shares[share].bins[shard] = bin;
                        worker.claims[share].iter_mut().for_each(|claim| claim.bins_away -= 1);
                    }
                    Letter::Spent(states) => worker.hand.spent.extend(states),
                    Letter::Shelved => {}
                    Letter::Stop => return Ok(()),
                }
            }
            if let Some(due) = worker.offers.iter().position(|offer| offer.parents.start == worker.turn) {
                self.admit(worker.offers.swap_remove(due), worker)?;
            } else if let Some((share, harvest, rest)) = self.take_audited(worker) {
                self.ledger().record(harvest)?;
                if rest.parents.len() > 0 {
                    self.stage(share, rest, worker, &mut meter)?;
                }
            } else if let Some((share, claim)) = held(&mut worker.claims).find(|(_, claim)| claim.is_ripe()) {
                claim.harvest = Some(self.gather(share, claim.start, worker.number, worker.hand)?);
            } else if let Some(share) = worker.claims[..worker.most_claims].iter().position(Option::is_none)
                && let Some(stretch) = self.claim(worker)
            {
                worker.hand.hold(share + 1, self.post.len(), self.search);
                self.stage(share, stretch, worker, &mut meter)?;
            } else {
                awaited = patience.wait_for(&worker.inbox);
            }
        }
        Ok(worker.hand.spent.drop_reserve(self.search)?)
    }

    fn claim(
        &self,
        Worker { number, claims, most_claims, recent, .. }: &Worker<'_, 'a, P, I>,
    ) -> Option<Stretch<P>> {
        let usual = (self.load * recent.expanded / recent.load.max(recent.expanded)).max(1) as usize;
        let starts = claims.iter().flatten().map(|claim| claim.start);
        let is_last_share = starts.clone().count() + 1 == *most_claims;
        let claimant =
            Claimant { number: *number, usual, free_after: starts.min().filter(|_| is_last_share) };
        self.ledger().claim(&claimant, self.post.len())
    }

    fn stage(
        &self,
        share: usize,
        Stretch { start, mut parents }: Stretch<P>,
        worker: &mut Worker<'_, 'a, P, I>,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        let Worker { number, hand: Hand { shares, empties, .. }, claims, most_claims, recent, .. } = worker;
        let started = Instant::now();
        shares[share].stage(self.rules, (&parents, self.depth), 4 * self.load as usize, empties, meter)?;
        shares[share].tally.took = started.elapsed();
        *recent = shares[share].tally;
        let extra_shares = (MOST_SHARES - USUAL_SHARES) * self.post.len();
        if needs_drop::<P::State>()
            && self.search.can_spare(shares[share].bytes().saturating_mul(extra_shares))
        {
            *most_claims = MOST_SHARES;
        }
        let staged = start..start + recent.expanded as usize;
        for (shard, bin) in self.post.iter().zip(&mut shares[share].bins) {
            let offer = Offer { parents: staged.clone(), from: (*number, share), bin: std::mem::take(bin) };
            _ = shard.send(Letter::Offer(offer));
        }
        parents.pass(staged.len(), |Piece { states, maker, .. }| {
            if needs_drop::<P::State>() {
                _ = self.post[maker].send(Letter::Spent(states));
            }
        });
        let rest = Stretch { start: staged.end, parents };
        claims[share] = Some(Claim { start, rest, bins_away: self.post.len(), harvest: None });
        // A layer may end before the meter has counted enough to look.
        self.search.check().map(drop)
    }

    fn admit(&self, offer: Offer<I::Key>, worker: &mut Worker<'_, 'a, P, I>) -> Result<(), Limit> {
        let Offer { parents, from: (sender, share), mut bin } = offer;
        worker.shard.admit(&mut bin)?;
        let Hand { shares, empties, .. } = worker.hand;
        if sender != worker.number && empties.len() < shares.len() * self.post.len() {
            empties.extend(bin.unload(self.load as usize / self.post.len()));
        }
        worker.turn = parents.end;
        _ = self.post[sender].send(Letter::Verdict { share, shard: worker.number, bin });
        Ok(())
    }

    fn gather(
        &self,
        share: usize,
        start: usize,
        maker: usize,
        hand: &mut Hand<'a, P, I::Key>,
    ) -> Result<Harvest<P>, Limit> {
        let (share, spent) = (&mut hand.shares[share], &mut hand.spent);
        let granted = share.list_granted();
        let mut piece = Piece { states: Vec::with_capacity(granted), maker, ..Piece::default() };
        let mut segment = self.keeps_paths.then(|| Segment::with_capacity(granted));
        let number = self.nodes.start + start as u64;
        share.gather(self.rules.walk.puzzle, number, &mut piece, segment.as_mut(), spent)?;
        let (spotted, piece) = ((self.spot)(&piece.states), Arc::new(piece));
        if let Some(archive) = self.rules.identity.archive() {
            archive.shelve(&share.bins[0], Arc::clone(&piece));
            self.post.iter().for_each(|worker| _ = worker.send(Letter::Shelved));
        }
        Ok(Harvest { start, tally: share.tally, piece, segment, spotted })
    }

    /// A share whose work is done, with its harvest and the rest of its stretch.
    fn take_audited(&self, worker: &mut Worker<'_, 'a, P, I>) -> Option<(usize, Harvest<P>, Stretch<P>)> {
        let (archive, shares) = (self.rules.identity.archive(), &worker.hand.shares);
        worker.unshelved = archive.map_or(u32::MAX, |archive| archive.first_missing(worker.unshelved));
        let (share, harvest) = held(&mut worker.claims)
            .filter(|&(share, _)| shares[share].bins[0].batch < worker.unshelved)
            .find_map(|(share, claim)| Some((share, claim.harvest.take()?)))?;
        archive.inspect(|archive| shares[share].audit(archive));
        worker.claims[share].take().map(|claim| (share, harvest, claim.rest))
    }
}
