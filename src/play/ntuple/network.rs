//! A trained network, ready to give estimates.

use super::{
    Features, MAX_TILE_SUM,
    file::NetworkFile,
    kernel_for, pack, points,
    risk::{self, RiskModel},
    search::{IdleLevels, Leaves, PackedSearch, SearchRoom},
    total,
};
use crate::rules::game::{Board, Game, GameOptions};
use crate::rules::kernel::Kernel;
use crate::storage::container::{self, ByteSource, Container, Fingerprint, InMemory};
use crate::sys::error::{Advice, AtPath, Error, ErrorKind, Result, ensure};
use std::{
    fmt,
    path::Path,
    sync::{Arc, LazyLock},
};

const BUILTIN: &str = "builtin";
/// The most that a turn adds to the tile sum.
const GREATEST_NEW_TILE: u32 = 4;

/// An n-tuple network, which estimates the score to come. Its values are never exact. Clones share one copy.
///
/// ```
/// use tb2048::{Game, Network};
///
/// let game = Game::plain("4x4".parse()?);
/// let moves = tb2048::estimate(&game, &"1100000000000000".parse()?, 2, &Network::builtin())?;
/// assert!(moves.left > Some(10_000.0) && moves.up.is_none());
/// # Ok::<(), tb2048::Error>(())
/// ```
#[derive(Clone)]
pub struct Network(Arc<NetworkParts>);

struct NetworkParts {
    /// `builtin`, or the path of its file.
    name: String,
    file: Arc<NetworkFile>,
    model: NetworkModel,
    kernel: Kernel,
    idle_levels: IdleLevels,
}

/// What the entries mean.
enum NetworkModel {
    Score(Features),
    Risk(Box<RiskModel>),
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Network").field("name", &self.name()).finish_non_exhaustive()
    }
}

/// Nothing repairs a network's file.
pub(super) fn advise_on_damage(error: Error) -> Error {
    if error.kind() == ErrorKind::Damaged { error.advise(Advice::MakeNetwork) } else { error }
}

impl Network {
    /// The small whole-game player for 4x4 that comes with the library.
    pub fn builtin() -> Self {
        static NETWORK: LazyLock<Network> = LazyLock::new(|| {
            let source = InMemory(&include_bytes!("builtin.tbn")[..]);
            Network::read(Box::new(source), Path::new(BUILTIN)).expect("the built-in network is sound")
        });
        NETWORK.clone()
    }

    /// Reads the file of a trained network or of a whole-game player. The latter's table stays on disk.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        ensure!(!path.is_dir(), advice = Advice::MakeNetwork, "{} is a folder, and no network", path.display());
        Self::read(container::open(path).at(path)?, path).map_err(advise_on_damage)
    }

    /// `builtin`, or a file.
    #[cfg(feature = "cli")]
    pub(crate) fn named(name: &Path) -> Result<Self> {
        if name.as_os_str().eq_ignore_ascii_case(BUILTIN) { Ok(Self::builtin()) } else { Self::open(name) }
    }

    pub(crate) fn read(source: Box<dyn ByteSource>, path: &Path) -> Result<Self> {
        let file = Arc::new(NetworkFile::read(source, path)?);
        let model = match RiskModel::of(&file) {
            Some(model) => NetworkModel::Risk(Box::new(model)),
            None => NetworkModel::Score(Features::new(&file.game, &file.description.shape)),
        };
        let kernel = kernel_for(&file.game);
        let name = path.display().to_string();
        Ok(Self(Arc::new(NetworkParts { name, file, model, kernel, idle_levels: IdleLevels::default() })))
    }

    /// The game that it was trained on.
    pub fn game(&self) -> &Game {
        &self.0.kernel.game
    }

    pub(crate) fn name(&self) -> &str {
        &self.0.name
    }

    pub(crate) fn fingerprint(&self) -> Fingerprint {
        Fingerprint(self.file().checksum())
    }

    #[cfg(feature = "api")]
    pub(crate) fn description(&self) -> &super::NetworkDescription {
        &self.0.file.description
    }

    pub(crate) fn file(&self) -> &Container {
        &self.0.file.container
    }

    /// What only a whole-game player has.
    pub(crate) fn risk(&self) -> Option<&RiskModel> {
        if let NetworkModel::Risk(model) = &self.0.model { Some(model) } else { None }
    }

    pub(crate) fn kernel(&self) -> &Kernel {
        &self.0.kernel
    }

    /// Whether a game has the rules that the network learnt. It may start anywhere.
    pub(crate) fn fits(&self, game: &Game) -> bool {
        self.knows_board(game) && is_for_score(game)
    }

    /// The same, whatever the game is played for.
    fn knows_board(&self, game: &Game) -> bool {
        let GameOptions { size, four_chance, budget, walls, .. } = *self.game().options();
        let options = game.options();
        (options.size, options.four_chance, options.budget, options.walls) == (size, four_chance, budget, walls)
    }

    pub(crate) fn check_fits(&self, game: &Game) -> Result<()> {
        self.check(game, self.fits(game))
    }

    pub(crate) fn check_knows_board(&self, game: &Game) -> Result<()> {
        self.check(game, self.knows_board(game))
    }

    fn check(&self, game: &Game, suits: bool) -> Result<()> {
        let (name, trained) = (self.name(), self.game());
        ensure!(suits, advice = Advice::MakeNetwork, "the network {name} is for {trained}, and not {game}");
        Ok(())
    }

    /// What a user should know of these estimates.
    #[cfg(feature = "api")]
    pub(crate) fn caution(&self) -> String {
        use crate::sys::units::grouped;
        let caution = "An estimate is what the network expects of its own play, and perfect play gets more.";
        let Some(super::file::Trial { games, estimate, mean_score, interval }) = self.description().trial else {
            return caution.into();
        };
        let [estimate, mean, margin] = [estimate, mean_score, interval[1] - mean_score].map(|x| grouped(x as u64));
        let games = grouped(games);
        let how = if self.risk().is_some() { "games" } else { "with no search" };
        format!("{caution} It expects {estimate} of a new game, and averaged {mean} ± {margin} in {games} {how}.")
    }

    /// Appends the estimate of each packed afterstate, in units.
    pub(crate) fn estimate_all(&self, afterstates: &[u64], room: &mut SearchRoom, estimates: &mut Vec<i32>) {
        let features = match &self.0.model {
            NetworkModel::Score(features) => features,
            NetworkModel::Risk(model) => return model.estimate_all(afterstates, room, estimates),
        };
        let NetworkFile { description, entries, .. } = &*self.0.file;
        let entry = |index: usize| entries[index].into();
        let all_indices = features.indices(afterstates, &mut room.indices);
        estimates.extend(all_indices.map(|indices| description.units_of(total(indices, entry))));
    }

    /// The score that the network expects after a move, with no search.
    pub(crate) fn estimate(&self, afterstate: &Board) -> f64 {
        if let Some(model) = self.risk() {
            let mut safety = [0.0];
            model.safeties(&[risk::pack_any(afterstate)], &mut safety);
            return points(super::units(model.ledger.score_to_come(afterstate.into(), safety[0].into())));
        }
        let mut estimates = Vec::new();
        self.estimate_all(&[pack(afterstate)], &mut SearchRoom::default(), &mut estimates);
        points(estimates[0])
    }

    /// The same after `depth` more moves. `None` if they could make a tile that a packed board cannot hold.
    pub(crate) fn search(&self, afterstate: &Board, depth: u32, is_over: &dyn Fn() -> bool) -> Option<f64> {
        if afterstate.tile_sum() + GREATEST_NEW_TILE * depth > MAX_TILE_SUM {
            return None;
        }
        let search = PackedSearch::new(self, self.kernel(), is_over);
        Some(points(self.0.idle_levels.lend(depth, |levels| search.value(pack(afterstate), levels))))
    }
}

impl Leaves for Network {
    const COUNTS_MERGES: bool = true;

    fn value_all(&self, afterstates: &[u64], room: &mut SearchRoom, values: &mut Vec<i32>) {
        self.estimate_all(afterstates, room, values);
    }
}

fn is_for_score(game: &Game) -> bool {
    !game.has_goal() && game.options().large_count() == 0
}

pub fn check_learnable(game: &Game) -> Result<()> {
    ensure!(
        is_for_score(game) && game.options().has_usual_start(),
        "a network learns the score of whole games, so its game can have no goal and no given start"
    );
    Ok(())
}
