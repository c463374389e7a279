//! The processes that share one job. Each is a **rank**, the first leads, and a process by itself is a team of one.
//!
//! Every rank must make the same calls in the same order. So an error either passes through [`Team::agree`], and ends
//! the work of all ranks at the same point, or else it must abort the whole job.

#[cfg(feature = "mpi")]
mod world;

#[cfg(feature = "mpi")]
pub use world::Membership;

use crate::sys::error::{Error, ErrorKind, Hearing, Result};
use serde::{Serialize, de::DeserializeOwned};

/// Numbers on their way to or from a rank.
pub struct Parcel<T> {
    #[cfg_attr(not(feature = "mpi"), expect(dead_code, reason = "a team of one sends nothing"))]
    pub rank: usize,
    #[cfg_attr(not(feature = "mpi"), expect(dead_code, reason = "a team of one sends nothing"))]
    pub numbers: T,
}

/// What carries messages between ranks.
trait Transport: Sync {
    /// Every rank's bytes, in order.
    fn gather(&self, own: Vec<u8>) -> Vec<Vec<u8>>;

    fn take_greatest(&self, numbers: &mut [f64]);

    fn exchange(&self, sent: Vec<Parcel<&[u32]>>, received: Vec<Parcel<&mut [u32]>>);
}

struct Solitude;

impl Transport for Solitude {
    fn gather(&self, own: Vec<u8>) -> Vec<Vec<u8>> {
        vec![own]
    }

    fn take_greatest(&self, _: &mut [f64]) {}

    fn exchange(&self, sent: Vec<Parcel<&[u32]>>, received: Vec<Parcel<&mut [u32]>>) {
        assert!(sent.is_empty() && received.is_empty());
    }
}

#[derive(Clone, Copy)]
pub struct Team {
    pub rank: usize,
    pub ranks: usize,
    /// The ranks that share this machine's memory.
    pub on_machine: usize,
    transport: &'static dyn Transport,
}

impl Default for Team {
    fn default() -> Self {
        Self { rank: 0, ranks: 1, on_machine: 1, transport: &Solitude }
    }
}

impl Team {
    pub fn leads(self) -> bool {
        self.rank == 0
    }

    /// What each rank has, in order. It is for short messages.
    pub fn gather<T: Serialize + DeserializeOwned>(self, own: T) -> Vec<T> {
        let messages = self.transport.gather(serde_json::to_vec(&own).expect("a message is plain data"));
        messages.iter().map(|bytes| serde_json::from_slice(bytes).expect("every rank runs this program")).collect()
    }

    /// Whether every rank has this hash.
    pub fn are_alike(self, hash: u64) -> bool {
        self.gather(hash).iter().all(|&other| other == hash)
    }

    /// Runs `work` on the leader alone, and gives its result to all.
    pub fn by_leader<T: Serialize + DeserializeOwned>(self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let own = self.agree(self.leads().then(work).transpose())?;
        // In a list, so that JSON tells a result of nothing from no result.
        Ok(self.gather(Vec::from_iter(own)).swap_remove(0).remove(0))
    }

    /// Fails on every rank if it has failed on any.
    pub fn agree<T>(self, own: Result<T>) -> Result<T> {
        let kinds = self.gather(own.as_ref().err().map(Error::kind));
        // A stop would hide a fault of another rank.
        let failures = kinds.into_iter().enumerate().filter_map(|(rank, kind)| Some((rank, kind?)));
        match failures.min_by_key(|&(_, kind)| kind == ErrorKind::Stopped) {
            None => own,
            Some((rank, _)) if rank == self.rank => own.map_err(|error| error.heard(Hearing::ByAll)),
            Some((rank, kind)) => Err(Error::new(kind, format!("rank {rank} has failed")).heard(Hearing::FromAnother)),
        }
    }

    /// Raises each number to the greatest that any rank has there.
    pub fn take_greatest(self, numbers: &mut [f64]) {
        self.transport.take_greatest(numbers);
    }

    /// Returns once all have gone and come. Between two ranks, parcels arrive in the order in which they are listed.
    pub fn exchange(self, sent: Vec<Parcel<&[u32]>>, received: Vec<Parcel<&mut [u32]>>) {
        self.transport.exchange(sent, received);
    }
}
