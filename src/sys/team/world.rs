//! The ranks that `mpirun` or `srun` has started, joined by MPI. If one of them dies, MPI ends them all.

use super::{Parcel, Team, Transport};
use crate::sys::error::{Result, ensure, invalid};
use mpi::{
    Count, Threading,
    collective::SystemOperation,
    datatype::PartitionMut,
    environment::Universe,
    topology::SimpleCommunicator,
    traits::{Communicator, CommunicatorCollectives, Destination, Source},
};

/// MPI counts a message's numbers in 32 bits.
const MESSAGE_NUMBERS: usize = 1 << 26;

/// This process's place in a team. Dropping it waits for the other ranks.
pub struct Membership {
    pub team: Team,
    universe: Universe,
}

impl Membership {
    pub fn join() -> Result<Self> {
        // A job runs on a thread of its pool, which makes every call but the first and the last.
        let begun = mpi::initialize_with_threading(Threading::Serialized);
        let (universe, granted) = begun.ok_or_else(|| invalid!("MPI was started before in this process"))?;
        ensure!(granted >= Threading::Serialized, "this MPI library lacks MPI_THREAD_SERIALIZED");
        let world = universe.world();
        let on_machine = world.split_shared(0).size() as usize;
        let team = Team { rank: world.rank() as usize, ranks: world.size() as usize, on_machine, transport: &World };
        Ok(Self { team, universe })
    }

    /// Ends every rank at once.
    pub fn abort(&self, exit_code: u8) -> ! {
        self.universe.world().abort(exit_code.into())
    }
}

struct World;

impl Transport for World {
    fn gather(&self, own: Vec<u8>) -> Vec<Vec<u8>> {
        let world = SimpleCommunicator::world();
        let mut lengths: Vec<Count> = vec![0; world.size() as usize];
        world.all_gather_into(&(own.len() as Count), &mut lengths[..]);

        let mut firsts = Vec::new();
        let mut total = 0;
        for length in &lengths {
            firsts.push(total);
            total += length;
        }
        let mut all = vec![0; total as usize];
        world.all_gather_varcount_into(&own[..], &mut PartitionMut::new(&mut all[..], &lengths[..], &firsts[..]));
        firsts.iter().zip(lengths).map(|(&first, length)| all[first as usize..][..length as usize].to_vec()).collect()
    }

    fn take_greatest(&self, numbers: &mut [f64]) {
        for numbers in numbers.chunks_mut(MESSAGE_NUMBERS) {
            let own = numbers.to_vec();
            SimpleCommunicator::world().all_reduce_into(&own[..], numbers, SystemOperation::max());
        }
    }

    fn exchange(&self, sent: Vec<Parcel<&[u32]>>, received: Vec<Parcel<&mut [u32]>>) {
        let world = SimpleCommunicator::world();
        mpi::request::scope(|scope| {
            let mut requests = Vec::new();
            for Parcel { rank, numbers } in received {
                let from = world.process_at_rank(rank as i32);
                requests
                    .extend(numbers.chunks_mut(MESSAGE_NUMBERS).map(|some| from.immediate_receive_into(scope, some)));
            }
            for Parcel { rank, numbers } in sent {
                let to = world.process_at_rank(rank as i32);
                requests.extend(numbers.chunks(MESSAGE_NUMBERS).map(|some| to.immediate_send(scope, some)));
            }
            requests.into_iter().for_each(|request| request.wait_without_status());
        });
    }
}
