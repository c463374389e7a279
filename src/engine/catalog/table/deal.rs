//! How one enumeration's shards are shared among jobs.
//!
//! They are dealt round like cards, run after run, so that every share gets some of each t and of each kind of
//! protoboard. A shard's share therefore depends on every run before its own.

use super::{CatalogRequest, Shard, ShardRun, plan::Placement};

/// A run, and how its shards fall to the shares.
pub struct DealtRun {
    pub run: ShardRun,
    /// The share that gets the run's first shard.
    first_share: u128,
    shares: u128,
}

/// Deals the runs of some requests, in order, among this many shares.
pub fn deal(plan: &Placement, requests: &[CatalogRequest], shares: u64) -> Vec<DealtRun> {
    deal_runs(requests.iter().flat_map(|request| plan.runs(request)), shares.into())
}

fn deal_runs(runs: impl IntoIterator<Item = ShardRun>, shares: u128) -> Vec<DealtRun> {
    let mut dealt = Vec::new();
    let mut first_share = 0;
    for run in runs {
        let count = run.shard_count();
        dealt.push(DealtRun { run, first_share, shares });
        first_share = (first_share + count) % shares;
    }
    dealt
}

impl DealtRun {
    /// The number of a share's first shard, which may lie past the run's end.
    fn first_number(&self, share: u64) -> u128 {
        debug_assert!(u128::from(share) < self.shares);
        (u128::from(share) + self.shares - self.first_share) % self.shares
    }

    #[cfg(feature = "cli")]
    pub fn first_share(&self) -> u64 {
        self.first_share as u64
    }

    pub fn count_for(&self, share: u64) -> u128 {
        self.run.shard_count().saturating_sub(self.first_number(share)).div_ceil(self.shares)
    }

    pub fn shards_for(&self, share: u64) -> impl Iterator<Item = Shard> {
        let first = self.first_number(share);
        (0..self.count_for(share)).map(move |round| self.run.shard(first + round * self.shares))
    }

    /// `None` for a shard of another run.
    pub fn share_of(&self, shard: &Shard) -> Option<u64> {
        let number = self.run.number_of_shard(shard)?;
        Some(((self.first_share + number) % self.shares) as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deal_goes_on_from_one_run_to_the_next() {
        let run = |count: u128| ShardRun::new(Shard { tiles: 2, reduced: true, places: 0..count }, 1);
        let dealt = deal_runs([1, 4, 2].map(run), 3);
        let shares_in = |dealt: &DealtRun| -> Vec<u64> {
            dealt.run.clone().into_shards().map(|shard| dealt.share_of(&shard).unwrap()).collect()
        };
        assert_eq!(dealt.iter().map(shares_in).collect::<Vec<_>>(), [vec![0], vec![1, 2, 0, 1], vec![2, 0]]);
        assert_eq!([0, 1, 2].map(|share| dealt[2].count_for(share)), [1, 0, 1]);
        assert_eq!(dealt[1].shards_for(1).map(|shard| shard.places.start).collect::<Vec<_>>(), [0, 3]);
    }
}
