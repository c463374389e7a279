//! A training run's saved state, in a file beside the network that it will write.

use crate::rules::game::Game;
use crate::storage::FileKind;
use crate::storage::container::{self, Block, Compression, MAX_BLOCK_BYTES, atomic};
use crate::sys::control::Job;
use crate::sys::error::{Advice, AtPath, ErrorKind, Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    fmt::Display,
    path::{Path, PathBuf},
    sync::atomic::{AtomicI32, Ordering::Relaxed},
    time::{Duration, Instant},
};

const BLOCK_NUMBERS: usize = MAX_BLOCK_BYTES as usize / size_of::<i32>();
const BLOCKS_AT_ONCE: usize = 32;
/// Saving takes at most one part in this many of the time.
const SAVING_PARTS: u32 = 20;

#[derive(Serialize, Deserialize)]
struct SavedTraining<P, S> {
    plan: P,
    progress: S,
}

pub struct TrainingCheckpoint<'a, P> {
    path: PathBuf,
    game: &'a Game,
    plan: &'a P,
    /// All that is learnt, a block's worth at a time.
    pieces: Vec<&'a [AtomicI32]>,
    least_period: Duration,
    period: Duration,
    last_saved: Instant,
}

impl<'a, P: Serialize + DeserializeOwned + PartialEq + Display + Sync> TrainingCheckpoint<'a, P> {
    /// Fails if nothing can be written there, so that this is known before any training.
    pub fn beside(
        output: &Path,
        game: &'a Game,
        plan: &'a P,
        numbers: [&'a [AtomicI32]; 2],
        period: Duration,
    ) -> Result<Self> {
        ensure!(output.is_file() || !output.exists(), "{} is no plain file; name one to write", output.display());
        let checkpoint = Self {
            path: output.with_added_extension("checkpoint"),
            game,
            plan,
            pieces: numbers.iter().flat_map(|numbers| numbers.chunks(BLOCK_NUMBERS)).collect(),
            least_period: period,
            period,
            last_saved: Instant::now(),
        };
        atomic::AtomicFile::create_in(checkpoint.folder())?;
        Ok(checkpoint)
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
    }

    /// Saves if that is due, or if the job is to stop. It then fails.
    pub fn after_round(&mut self, progress: &impl Serialize, job: &Job) -> Result<()> {
        let is_stopping = job.is_stopping();
        if is_stopping || self.last_saved.elapsed() >= self.period {
            let began = Instant::now();
            self.save(progress)?;
            self.period = self.least_period.max(SAVING_PARTS * began.elapsed());
            self.last_saved = Instant::now();
        }
        if is_stopping { job.check_stop() } else { Ok(()) }
    }

    pub fn save(&self, progress: &impl Serialize) -> Result<()> {
        let compress = |(key, piece): &(usize, &[AtomicI32])| {
            let numbers: Vec<_> = piece.iter().map(|number| number.load(Relaxed).to_le_bytes()).collect();
            Block::new(Compression::Fastest, 0, *key as u64, numbers.as_flattened())
        };
        let mut writer = FileKind::Training.create_alone(self.game.fingerprint(), self.folder())?;
        let keyed: Vec<_> = self.pieces.iter().copied().enumerate().collect();
        for some in keyed.chunks(BLOCKS_AT_ONCE) {
            writer.append(&some.par_iter().map(compress).collect::<Vec<_>>())?;
        }
        let file = writer.finish(&SavedTraining { plan: self.plan, progress })?;
        file.commit(self.path.file_name().expect("an extension was added"))
    }

    /// Fills the numbers, if there is a checkpoint. One of another run is refused and kept.
    pub fn load<S: DeserializeOwned>(&self) -> Result<Option<S>> {
        if !atomic::exists(&self.path)? {
            return Ok(None);
        }
        match self.read() {
            Err(error) if matches!(error.kind(), ErrorKind::Damaged | ErrorKind::Invalid) => {
                Err(error.advise(Advice::DeleteCheckpoint))
            }
            read => read.map(Some),
        }
    }

    fn read<S: DeserializeOwned>(&self) -> Result<S> {
        let source = container::open(&self.path).at(&self.path)?;
        let file = FileKind::open_alone(&[FileKind::Training], source, &self.path)?;
        let saved: SavedTraining<P, S> = file.description()?;
        ensure!(saved.plan == *self.plan, "{} is of a run with other options: {}", self.path.display(), saved.plan);
        if file.len() != self.pieces.len() {
            return Err(file.damaged("its blocks are not those of its tuples"));
        }
        self.pieces.par_iter().enumerate().try_for_each(|(block, &piece)| {
            let bytes = file.read(block)?;
            if bytes.len() != size_of_val(piece) {
                return Err(file.malformed(block));
            }
            for (number, &bytes) in piece.iter().zip(bytes.as_chunks().0) {
                number.store(i32::from_le_bytes(bytes), Relaxed);
            }
            Ok(())
        })?;
        Ok(saved.progress)
    }

    pub fn remove(&self) -> Result<()> {
        atomic::remove_if_there(&self.path)
    }
}
