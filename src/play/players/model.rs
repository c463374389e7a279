//! The file of a trained player.
//!
//! A file is loaded only if its checksum holds and it was trained for the size of the game.

use super::{
    Player,
    imitator::{Imitator, ImitatorInputs},
    weights::Weights,
};
use crate::rules::game::Game;
use crate::rules::notation::{decode, read_small_file};
use crate::storage::container::output;
use crate::sys::error::{Advice, Error, Result, ensure, invalid};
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
    // These have files of their own kinds.
    Ntuple,
    Tables,
}

impl Trainable {
    pub fn inputs(self) -> Option<ImitatorInputs> {
        match self {
            Self::Weights | Self::Ntuple | Self::Tables => None,
            Self::NetRaw => Some(ImitatorInputs::Raw),
            Self::NetFeatures => Some(ImitatorInputs::Features),
        }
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
    let bytes: Vec<u8> = parameters.iter().flat_map(|parameter| parameter.to_le_bytes()).collect();
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&bytes))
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

fn damaged(path: &Path, reason: impl std::fmt::Display) -> Error {
    invalid!("{} is damaged, or is no trained player: {reason}", path.display()).advise(Advice::MakePlayer)
}

fn read(path: &Path) -> Result<Model> {
    let malformed = |error: serde_json::Error| damaged(path, &error).caused_by(error);
    let text = decode(&read_small_file(path)?);
    let json: serde_json::Value = serde_json::from_str(&text).map_err(malformed)?;
    if let Some(version) = json["format_version"].as_u64().filter(|&version| version > VERSION.into()) {
        return Err(Error::unsupported(path, format_args!("format version {version}")));
    }
    let model: Model = serde_json::from_value(json).map_err(malformed)?;
    if model.checksum != checksum(&model.parameters) {
        return Err(damaged(path, "it fails its checksum"));
    }
    Ok(model)
}

pub fn load(path: &Path, game: &Game, depth: u32) -> Result<Box<dyn Player>> {
    let Model { player, size, parameters, .. } = read(path)?;
    ensure!(
        size == game.size().to_string(),
        "{} was trained for {size}, but the game is {}; train one for this size",
        path.display(),
        game.size()
    );
    let miscounted = || damaged(path, "it has the wrong number of parameters");
    match player.inputs() {
        Some(inputs) => Ok(Box::new(Imitator::new(inputs, game, &parameters).ok_or_else(miscounted)?)),
        None if player == Trainable::Weights && parameters.len() == game.size().cells() => {
            Ok(Box::new(Weights { weights: parameters, depth }))
        }
        None => Err(miscounted()),
    }
}
