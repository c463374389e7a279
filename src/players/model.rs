//! The file of a trained player.

use super::{
    Player,
    network::{Inputs, Network},
    weights::Weights,
};
use crate::container::output;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::game::Game;
use crate::notation::{decode, read_small_file};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::Path;

const VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Trainable {
    Weights,
    NetRaw,
    NetFeatures,
}

impl Trainable {
    pub fn inputs(self) -> Option<Inputs> {
        [None, Some(Inputs::Raw), Some(Inputs::Features)][self as usize]
    }
}

/// A trained player.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Model {
    format_version: u32,
    player: Trainable,
    /// ROWSxCOLUMNS.
    size: String,
    /// The XXH3-64 of the parameters as little-endian 64-bit floats, in hex.
    checksum: String,
    /// A weight for each cell. For a network, 1,000 for each input, for a constant 1, and for each move.
    parameters: Vec<f64>,
}

fn checksum(parameters: &[f64]) -> String {
    format!(
        "{:016x}",
        xxhash_rust::xxh3::xxh3_64(
            &parameters.iter().flat_map(|parameter| parameter.to_le_bytes()).collect::<Vec<u8>>()
        )
    )
}

pub fn save(path: &Path, player: Trainable, game: &Game, parameters: Vec<f64>) -> Result<()> {
    let model = Model {
        format_version: VERSION,
        player,
        size: game.size().to_string(),
        checksum: checksum(&parameters),
        parameters,
    };
    output::write(path, &serde_json::to_vec(&model).expect("a model is plain data"))
}

pub fn load(path: &Path, game: &Game, depth: u32) -> Result<Box<dyn Player>> {
    let damaged = |reason: &dyn std::fmt::Display| {
        Error::new(
            ErrorKind::Invalid,
            format!("{} is damaged, or is no trained player: {reason}; `tb2048 train` makes one", path.display()),
        )
    };
    let json: serde_json::Value =
        serde_json::from_str(&decode(&read_small_file(path)?)).map_err(|error| damaged(&error))?;
    if let Some(version) = json["format_version"].as_u64().filter(|&version| version > VERSION.into()) {
        return Err(Error::unsupported(path, format_args!("format version {version}")));
    }
    let Model { player, size, checksum: stored, parameters, .. } =
        serde_json::from_value(json).map_err(|error| damaged(&error))?;
    if stored != checksum(&parameters) {
        return Err(damaged(&"it fails its checksum"));
    }
    ensure!(
        size == game.size().to_string(),
        "{} was trained for {size}, but the game is {}; train one for this size",
        path.display(),
        game.size()
    );
    let player: Option<Box<dyn Player>> = match player.inputs() {
        Some(inputs) => Network::new(inputs, game, &parameters).map(|network| Box::new(network) as _),
        None => {
            (parameters.len() == game.size().cells()).then(|| Box::new(Weights { weights: parameters, depth }) as _)
        }
    };
    player.ok_or_else(|| damaged(&"it has the wrong number of parameters"))
}
