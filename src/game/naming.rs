//! What a game is called: its canonical text, its fingerprint, its arguments and its default folder.

use super::{Board, Game, GameOptions, Mask, Size, formation, options::DEFAULT_FOUR_CHANCE};
use crate::error::{Result, ensure};
use std::fmt;
use xxhash_rust::xxh3::xxh3_64;

pub fn mask_text(size: Size, mask: Mask) -> String {
    (0..size.cells()).map(|cell| if mask >> cell & 1 == 1 { '1' } else { '0' }).collect()
}

/// One character a cell, `0` or `.` for "not this cell". Rows may be split by spaces, `/`, `|` or `_`.
pub fn parse_mask(size: Size, text: &str) -> Result<Mask> {
    let marks: Vec<char> = text.chars().filter(|&mark| !mark.is_whitespace() && !"/|_,;".contains(mark)).collect();
    let cells = size.cells();
    ensure!(
        marks.len() == cells,
        "mask `{text}` has {} cells, but a {size} board has {cells}; write one character a cell, 0 for \"not this cell\"",
        marks.len()
    );
    Ok(marks.iter().rev().fold(0, |mask, &mark| mask << 1 | Mask::from(!"0.".contains(mark))))
}

impl GameOptions {
    /// The options that are not at their default, by name. Their order is part of the fingerprint.
    pub(crate) fn settings(&self) -> Vec<(&'static str, String)> {
        let list = |mut items: Vec<String>| {
            items.sort();
            (!items.is_empty()).then(|| items.join(","))
        };
        let boards = |boards: &[Board]| list(boards.iter().map(Board::to_string).collect());
        let mask = |mask: Mask| mask_text(self.size, mask);
        let settings = [
            ("size", Some(self.size.to_string())),
            ("four_chance", (self.four_chance != DEFAULT_FOUR_CHANCE).then(|| self.four_chance.to_string())),
            ("goal", self.goal.map(|goal| goal.to_string())),
            ("budget", self.budget.map(|budget| budget.to_string())),
            ("walls", (self.walls != 0).then(|| mask(self.walls))),
            ("from", boards(&self.from)),
            ("after", boards(&self.after)),
            ("any_arrangement", self.any_arrangement.then(|| "true".into())),
            ("keep", list(self.keep.iter().copied().map(mask).collect())),
            ("goal_cells", self.goal_cells.map(mask)),
            ("extra_sum", self.extra_sum.map(|extra| extra.to_string())),
        ];
        settings.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// Replaces the start, as `--from` does.
    pub(crate) fn start_from(&mut self, positions: Vec<Board>) {
        (self.from, self.after, self.any_arrangement) = (positions, Vec::new(), false);
    }
}

impl Game {
    pub(crate) fn canonical_text(&self) -> String {
        let settings = self.options().settings();
        settings.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(";")
    }

    /// The hash that every file of this game carries. It is the same in every release.
    pub fn fingerprint(&self) -> u64 {
        xxh3_64(self.canonical_text().as_bytes())
    }

    /// A size or a formation, and the settings that make this game of it. `None` if the game needs a game file.
    /// A list of starts is joined by commas.
    pub(crate) fn spelling(&self) -> Option<(String, Vec<(&'static str, String)>)> {
        const FLAGS: [&str; 6] = ["four_chance", "goal", "budget", "walls", "from", "extra_sum"];
        let mine = self.options().settings();
        let formations = formation::NAMES.iter().filter_map(|&name| Some((name.to_string(), formation::named(name)?)));
        let bases = std::iter::once((self.size().to_string(), GameOptions::new(self.size()))).chain(formations);
        let spell = |(name, mut base): (String, GameOptions)| {
            base.normalize();
            if base.from != self.options().from {
                base.start_from(Vec::new());
            }
            let theirs = base.settings();
            let flags: Vec<_> = mine.iter().filter(|setting| !theirs.contains(setting)).cloned().collect();
            let overridable = theirs.iter().all(|(name, _)| mine.iter().any(|(known, _)| known == name));
            (overridable && flags.iter().all(|(name, _)| FLAGS.contains(name))).then_some((name, flags))
        };
        bases.filter_map(spell).min_by_key(|(_, flags)| flags.len())
    }

    /// The arguments of `tb2048 solve` that give this game, unless it needs a game file.
    pub(crate) fn arguments(&self) -> Option<String> {
        let (mut text, flags) = self.spelling()?;
        for (name, values) in flags {
            text.extend(values.split(',').map(|value| format!(" --{} {value}", name.replace('_', "-"))));
        }
        Some(text)
    }

    /// The database's name when the user gives none, such as `3x3-goal512.tb`.
    pub(crate) fn folder_name(&self) -> String {
        let hash = format!("{:08x}", self.fingerprint() >> 32);
        let Some((mut name, flags)) = self.spelling() else { return format!("{}-{hash}.tb", self.size()) };
        for (flag, value) in flags {
            let word = flag.split('_').next().unwrap_or(flag);
            name += &format!("-{word}{}", if value.contains(',') || value.len() > 20 { &hash } else { &value });
        }
        name + ".tb"
    }

    /// The options in which two games differ, for a message.
    pub(crate) fn difference(&self, wanted: &Game) -> String {
        let (here, there) = (self.options().settings(), wanted.options().settings());
        let value = |settings: &[(&str, String)], name: &str| {
            let default = if name == "four_chance" { DEFAULT_FOUR_CHANCE.to_string() } else { "not set".into() };
            settings.iter().find(|(known, _)| *known == name).map_or(default, |(_, value)| value.clone())
        };
        let mut names: Vec<&str> = here.iter().chain(&there).map(|(name, _)| *name).collect();
        names.sort_unstable();
        names.dedup();
        names.retain(|name| value(&here, name) != value(&there, name));
        let describe = |name: &&str| format!("{name} is {} there and {} here", value(&here, name), value(&there, name));
        names.iter().map(describe).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.arguments().unwrap_or_else(|| self.canonical_text()))
    }
}
