//! A game as a TOML file or a manifest writes it.

use super::BoardReader;
use crate::error::{Result, invalid};
use crate::game::{Board, Game, GameOptions, Size, mask_text, parse_mask};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One text, or a list of them.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a quoted text, or a list of them")]
enum Texts {
    One(String),
    Many(Vec<String>),
}

/// A game. Only `size` is required. A mask has one character a cell in reading order, `0` for "not this cell".
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GameFile {
    /// ROWSxCOLUMNS, of 2 to 16 cells.
    size: String,
    /// The chance that a new tile is a 4. The default is 0.1.
    #[serde(skip_serializing_if = "Option::is_none")]
    four_chance: Option<f64>,
    /// The tile to make. Without it, a value is the expected score to come.
    #[serde(skip_serializing_if = "Option::is_none")]
    goal: Option<u32>,
    /// The most tiles that the board ever holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    budget: Option<usize>,
    /// A mask of cells that hold nothing and split their lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    walls: Option<String>,
    /// Positions to start from, with `x` for a large tile.
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<Texts>,
    /// Afterstates to start from, with `x` for a large tile.
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<Texts>,
    /// Whether the start is every arrangement of the tiles of `from`.
    #[serde(skip_serializing_if = "Option::is_none")]
    any_arrangement: Option<bool>,
    /// Masks. A move must leave a large tile on every cell of one of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    keep: Option<Texts>,
    /// A mask of the cells on which the goal tile counts, or `all`.
    #[serde(skip_serializing_if = "Option::is_none")]
    goal_cells: Option<String>,
    /// A position whose tile sum exceeds the goal by more than this has no legal move.
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_sum: Option<u32>,
}

fn read_all<T>(name: &str, texts: &Option<Texts>, read: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
    let texts = match texts {
        None => &[],
        Some(Texts::One(text)) => std::slice::from_ref(text),
        Some(Texts::Many(texts)) => texts.as_slice(),
    };
    texts.iter().map(|text| read(text).map_err(|error| error.within(name))).collect()
}

impl GameFile {
    pub const KEYS: [&str; 11] = [
        "size",
        "four_chance",
        "goal",
        "budget",
        "walls",
        "from",
        "after",
        "any_arrangement",
        "keep",
        "goal_cells",
        "extra_sum",
    ];

    pub fn options(&self) -> Result<GameOptions> {
        let size: Size = self.size.parse().map_err(|error: crate::error::Error| error.within("size"))?;
        let reader = BoardReader::of_size(size);
        let mask = |name: &str, text: Option<&str>| {
            text.map(|text| parse_mask(size, text).map_err(|error| error.within(name))).transpose()
        };
        let defaults = GameOptions::new(size);
        Ok(GameOptions {
            size,
            four_chance: self.four_chance.unwrap_or(defaults.four_chance),
            goal: self.goal,
            budget: self.budget,
            walls: mask("walls", self.walls.as_deref())?.unwrap_or(0),
            from: read_all("from", &self.from, |text| reader.read(text))?,
            after: read_all("after", &self.after, |text| reader.read(text))?,
            any_arrangement: self.any_arrangement.unwrap_or(false),
            keep: read_all("keep", &self.keep, |text| parse_mask(size, text))?,
            goal_cells: mask(
                "goal_cells",
                self.goal_cells.as_deref().filter(|text| !text.eq_ignore_ascii_case("all")),
            )?,
            extra_sum: self.extra_sum,
        })
    }
}

impl GameOptions {
    /// Reads the text of a game file.
    pub fn from_toml(text: &str) -> Result<Self> {
        toml::from_str::<GameFile>(text).map_err(|error| invalid!("{}", error.to_string().trim_end()))?.options()
    }

    /// A named formation, such as `L3`. It still needs a goal.
    pub fn formation(name: &str) -> Option<Self> {
        crate::game::formation::named(name)
    }
}

impl From<&Game> for GameFile {
    fn from(game: &Game) -> Self {
        let options = game.options();
        let mask = |mask| mask_text(options.size, mask);
        let list = |texts: Vec<String>| (!texts.is_empty()).then_some(Texts::Many(texts));
        Self {
            size: options.size.to_string(),
            four_chance: Some(options.four_chance),
            goal: options.goal,
            budget: options.budget,
            walls: (options.walls != 0).then(|| mask(options.walls)),
            from: list(options.from.iter().map(Board::to_string).collect()),
            after: list(options.after.iter().map(Board::to_string).collect()),
            any_arrangement: options.any_arrangement.then_some(true),
            keep: list(options.keep.iter().copied().map(mask).collect()),
            goal_cells: options.goal_cells.map(mask),
            extra_sum: options.extra_sum,
        }
    }
}
