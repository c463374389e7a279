//! The rules and a solver, written plainly and slowly. It uses nothing from the crate.

use std::collections::{HashMap, HashSet};

/// Tile values in reading order, with 0 for an empty cell.
pub type Grid = Vec<u32>;
pub const LARGE: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub rows: usize,
    pub columns: usize,
    pub four_chance: f64,
    pub goal: Option<u32>,
    pub budget: Option<usize>,
    pub walls: Vec<usize>,
    pub from: Vec<Grid>,
    pub after: Vec<Grid>,
    pub any_arrangement: bool,
    pub keep: Vec<Vec<usize>>,
    pub goal_cells: Option<Vec<usize>>,
    pub extra_sum: Option<u32>,
    pub goal_sum: Option<u32>,
    pub is_egtb: bool,
}

pub fn grid(digits: &str) -> Grid {
    digits.chars().map(|digit| if digit == 'x' { LARGE } else { (1 << digit.to_digit(18).unwrap()) & !1 }).collect()
}

pub fn digits(grid: &Grid) -> String {
    grid.iter()
        .map(|&tile| if tile == LARGE { 'x' } else { char::from_digit(tile.max(1).ilog2(), 18).unwrap() })
        .collect()
}

fn small_tiles(grid: &Grid) -> impl Iterator<Item = u32> {
    grid.iter().copied().filter(|&tile| tile != LARGE)
}

impl Rules {
    pub fn plain(rows: usize, columns: usize) -> Self {
        Self { rows, columns, four_chance: 0.1, ..Self::default() }
    }

    pub fn toml(&self) -> String {
        let mask = |cells: &Vec<usize>| {
            (0..self.rows * self.columns).map(|cell| if cells.contains(&cell) { '1' } else { '0' }).collect::<String>()
        };
        let mut text = format!(
            "size = '{}x{}'\nfour_chance = {:?}\nwalls = '{}'\n",
            self.rows,
            self.columns,
            self.four_chance,
            mask(&self.walls)
        );
        text += &format!(
            "from = {:?}\nafter = {:?}\n",
            self.from.iter().map(digits).collect::<Vec<_>>(),
            self.after.iter().map(digits).collect::<Vec<_>>()
        );
        text += &format!(
            "any_arrangement = {}\nkeep = {:?}\n",
            self.any_arrangement,
            self.keep.iter().map(mask).collect::<Vec<_>>()
        );
        text.extend(self.goal.map(|goal| format!("goal = {goal}\n")));
        text.extend(self.goal_sum.map(|sum| format!("goal_sum = {sum}\n")));
        text.extend(self.is_egtb.then_some("rules = 'egtb'\n"));
        text.extend(self.budget.map(|budget| format!("budget = {budget}\n")));
        text.extend(self.extra_sum.map(|extra| format!("extra_sum = {extra}\n")));
        text.extend(self.goal_cells.as_ref().map(|cells| format!("goal_cells = '{}'\n", mask(cells))));
        text
    }

    pub fn is_won(&self, grid: &Grid) -> bool {
        let counts = |cell: &usize| self.goal_cells.as_ref().is_none_or(|cells| cells.contains(cell));
        let wins = |tile: u32, goal: u32| tile == goal || tile > goal && tile != LARGE && !self.is_egtb;
        self.goal.is_some_and(|goal| (0..grid.len()).filter(counts).any(|cell| wins(grid[cell], goal)))
            || self.goal_sum.is_some_and(|sum| small_tiles(grid).sum::<u32>() >= sum)
    }

    pub fn has_goal(&self) -> bool {
        self.goal.is_some() || self.goal_sum.is_some()
    }

    fn keeps(&self, grid: &Grid) -> bool {
        self.keep.is_empty() || self.keep.iter().any(|cells| cells.iter().all(|&cell| grid[cell] == LARGE))
    }

    /// Left, right, up and down are 0 to 3. Each tile walks until something stops it.
    pub fn slide(&self, before: &Grid, direction: usize) -> Option<(Grid, u32)> {
        let too_late =
            self.extra_sum.is_some_and(|extra| small_tiles(before).sum::<u32>() > self.goal.unwrap() + extra);
        if self.is_won(before) || too_late {
            return None;
        }
        let neighbour = |cell: usize| {
            let (row, column) = (cell / self.columns, cell % self.columns);
            let steps = [
                (column > 0, cell.wrapping_sub(1)),
                (column + 1 < self.columns, cell + 1),
                (row > 0, cell.wrapping_sub(self.columns)),
                (row + 1 < self.rows, cell + self.columns),
            ];
            Some(steps[direction]).filter(|(exists, next)| *exists && !self.walls.contains(next)).map(|(_, next)| next)
        };
        let (mut grid, mut merged, mut score) = (before.clone(), vec![false; before.len()], 0);
        for index in 0..grid.len() {
            let mut cell = if direction.is_multiple_of(2) { index } else { grid.len() - 1 - index };
            while let Some(next) = neighbour(cell).filter(|_| grid[cell] != 0) {
                if grid[next] == 0 {
                    grid.swap(cell, next);
                    cell = next;
                    continue;
                }
                if grid[next] == grid[cell] && grid[cell] != LARGE && !merged[next] {
                    (grid[next], grid[cell], merged[next]) = (2 * grid[next], 0, true);
                    score += grid[next];
                }
                break;
            }
        }
        let within_budget = self.budget.is_none_or(|budget| grid.iter().filter(|&&tile| tile != 0).count() < budget);
        let sum_after_a_four = small_tiles(&grid).sum::<u32>() + 4;
        let is_late = self.is_egtb && self.extra_sum.is_some_and(|extra| sum_after_a_four > self.goal.unwrap() + extra);
        (grid != *before && within_budget && self.keeps(&grid) && (!is_late || self.is_won(&grid)))
            .then_some((grid, score))
    }

    pub fn spawns(&self, grid: &Grid) -> Vec<(Grid, f64)> {
        let empty: Vec<usize> = (0..grid.len()).filter(|cell| grid[*cell] == 0 && !self.walls.contains(cell)).collect();
        let mut next = Vec::new();
        for &cell in &empty {
            for (tile, chance) in
                [(2, 1.0 - self.four_chance), (4, self.four_chance)].into_iter().filter(|(_, chance)| *chance > 0.0)
            {
                next.push((grid.clone(), chance / empty.len() as f64));
                next.last_mut().unwrap().0[cell] = tile;
            }
        }
        next
    }

    fn arrangements(&self, grid: &Grid) -> Vec<Grid> {
        let (mut seen, mut stack) = (HashSet::from([grid.clone()]), vec![grid.clone()]);
        let open: Vec<usize> = (0..grid.len()).filter(|cell| !self.walls.contains(cell)).collect();
        while let Some(grid) = stack.pop() {
            for pair in open.windows(2) {
                let mut swapped = grid.clone();
                swapped.swap(pair[0], pair[1]);
                stack.extend(seen.insert(swapped.clone()).then_some(swapped));
            }
        }
        seen.into_iter().filter(|grid| self.keeps(grid)).collect()
    }

    pub fn starts(&self) -> Vec<(Grid, f64)> {
        let evenly =
            |grids: &[Grid]| grids.iter().map(|grid| (grid.clone(), 1.0 / grids.len() as f64)).collect::<Vec<_>>();
        let then = |first: Vec<(Grid, f64)>, next: &dyn Fn(&Grid) -> Vec<(Grid, f64)>| {
            first.iter().flat_map(|(grid, a)| next(grid).into_iter().map(move |(grid, b)| (grid, a * b))).collect()
        };
        match (self.from.is_empty(), self.after.is_empty()) {
            (false, _) if self.any_arrangement => then(evenly(&self.from), &|grid| evenly(&self.arrangements(grid))),
            (false, _) => evenly(&self.from),
            (_, false) => then(evenly(&self.after), &|grid| self.spawns(grid)),
            _ => then(self.spawns(&vec![0; self.rows * self.columns]), &|grid| self.spawns(grid)),
        }
    }

    /// Each symmetry as the cell that every cell goes to.
    fn symmetries(&self) -> Vec<Vec<usize>> {
        let (rows, columns) = (self.rows, self.columns);
        let cells = || (0..rows * columns).map(|cell| (cell / columns, cell % columns));
        let mut all: Vec<Vec<usize>> = Vec::new();
        for (flip, mirror) in [(false, false), (false, true), (true, false), (true, true)] {
            let turned = |(row, column): (usize, usize)| {
                (if flip { rows - 1 - row } else { row }, if mirror { columns - 1 - column } else { column })
            };
            all.push(cells().map(turned).map(|(row, column)| row * columns + column).collect());
            all.extend(
                (rows == columns).then(|| cells().map(turned).map(|(row, column)| column * columns + row).collect()),
            );
        }
        all.retain(|goes_to| {
            let maps_onto =
                |a: &Vec<usize>, b: &Vec<usize>| a.len() == b.len() && a.iter().all(|&cell| b.contains(&goes_to[cell]));
            maps_onto(&self.walls, &self.walls)
                && self.goal_cells.iter().all(|cells| maps_onto(cells, cells))
                && self.keep.iter().all(|a| self.keep.iter().any(|b| maps_onto(a, b)))
        });
        all
    }

    /// Whether each position follows from the one before by a move and a new tile, from a start.
    pub fn is_game(&self, positions: &[Grid]) -> bool {
        let follows = |pair: &[Grid]| {
            (0..4)
                .filter_map(|direction| self.slide(&pair[0], direction))
                .any(|(after, _)| self.spawns(&after).iter().any(|(next, _)| *next == pair[1]))
        };
        let solver = Solver::new(self);
        self.starts().iter().any(|(start, _)| solver.least(start) == solver.least(&positions[0]))
            && positions.windows(2).all(follows)
    }

    pub fn depth_value(&self, position: &Grid, depth: u32) -> f64 {
        let later = |after: &Grid| {
            if depth == 1 {
                0.0
            } else {
                self.spawns(after).iter().map(|(next, chance)| chance * self.depth_value(next, depth - 1)).sum()
            }
        };
        (0..4)
            .filter_map(|direction| self.slide(position, direction))
            .map(|(after, score)| f64::from(score) + later(&after))
            .fold(0.0, f64::max)
    }
}

/// A value, and whether every way from here wins.
pub type Worth = (f64, bool);

pub struct Solver<'a> {
    rules: &'a Rules,
    symmetries: Vec<Vec<usize>>,
    /// Every board that has been valued, by its least image.
    pub positions: HashMap<Grid, Worth>,
    pub afterstates: HashMap<Grid, Worth>,
}

impl<'a> Solver<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        Self { rules, symmetries: rules.symmetries(), positions: HashMap::new(), afterstates: HashMap::new() }
    }

    pub fn images(&self, grid: &Grid) -> Vec<Grid> {
        self.symmetries.iter().map(|cells| cells.iter().map(|&cell| grid[cell]).collect()).collect()
    }

    pub fn least(&self, grid: &Grid) -> Grid {
        self.images(grid).into_iter().min().unwrap()
    }

    /// Values every reachable board, and returns the value of the start.
    pub fn solve(&mut self) -> f64 {
        self.rules.after.iter().for_each(|after| _ = self.afterstate(after));
        self.rules.starts().iter().map(|(start, chance)| chance * self.position(start).0).sum()
    }

    pub fn moves(&mut self, position: &Grid) -> [Option<Worth>; 4] {
        [0, 1, 2, 3].map(|direction| {
            let (after, score) = self.rules.slide(position, direction)?;
            let (value, certain) = self.afterstate(&after);
            Some((value + if self.rules.has_goal() { 0.0 } else { f64::from(score) }, certain))
        })
    }

    pub fn position(&mut self, position: &Grid) -> Worth {
        let key = self.least(position);
        if !self.positions.contains_key(&key) {
            let won = self.rules.is_won(position);
            let worth = self
                .moves(position)
                .into_iter()
                .flatten()
                .fold((f64::from(won), won), |best, next| (best.0.max(next.0), best.1 || next.1));
            self.positions.insert(key.clone(), worth);
        }
        self.positions[&key]
    }

    fn afterstate(&mut self, after: &Grid) -> Worth {
        let key = self.least(after);
        if !self.afterstates.contains_key(&key) {
            let spawns = self.rules.spawns(after);
            let add = |(sum, all): Worth, (next, chance): &(Grid, f64)| {
                let (value, certain) = self.position(next);
                (sum + chance * value, all && certain)
            };
            let worth = spawns.iter().fold((0.0, true), add);
            self.afterstates.insert(key.clone(), worth);
        }
        self.afterstates[&key]
    }

    /// Positions that are not won, those of them that are lost, afterstates, and the top tile.
    pub fn counts(&self) -> (u64, u64, u64, u32) {
        let playing = || self.positions.keys().filter(|grid| !self.rules.is_won(grid));
        let lost = playing().filter(|grid| (0..4).all(|direction| self.rules.slide(grid, direction).is_none()));
        (
            playing().count() as u64,
            lost.count() as u64,
            self.afterstates.len() as u64,
            self.positions.keys().flat_map(small_tiles).max().unwrap_or(0),
        )
    }
}
