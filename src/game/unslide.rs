//! A slide undone: every position that a move turns into a given afterstate.

use super::{Board, Game, LARGE, Mask, Move, cells_of, has_cell, subsets_of};

impl Game {
    /// Whether or not a game reaches them.
    pub(crate) fn before_slide(&self, afterstate: &Board, direction: Move) -> Vec<Board> {
        let mut positions = vec![Board::empty(self.size())];
        for line in self.lines(direction) {
            let ways = self.line_before_slide(afterstate, direction, line);
            let with_each_way = |position: &Board| {
                let key = position.key();
                ways.iter().map(move |way| Board::from_key(way.size(), key | way.key()))
            };
            positions = positions.iter().flat_map(with_each_way).collect();
        }
        positions.retain(|position| self.slide(position, direction).is_some());
        positions
    }

    /// The same for one line, on boards that are otherwise empty.
    fn line_before_slide(&self, afterstate: &Board, direction: Move, line: &[u8]) -> Vec<Board> {
        let line: Vec<usize> = line.iter().map(|&cell| cell.into()).collect();
        let line_cells: Mask = line.iter().map(|&cell| 1 << cell).sum();
        let empty = Board::empty(self.size());
        let wanted = cells_of(line_cells).fold(empty, |board, cell| board.with(cell, afterstate.cells[cell]));
        let splittable = wanted.cells_where(|exponent| exponent > 1 && exponent != LARGE);

        let mut ways = Vec::new();
        for merged in subsets_of(splittable) {
            let mut tiles = Vec::new();
            for &cell in &line {
                match wanted.cells[cell] {
                    0 => {}
                    exponent if has_cell(merged, cell) => tiles.extend([exponent - 1; 2]),
                    exponent => tiles.push(exponent),
                }
            }
            if tiles.len() > line.len() {
                continue;
            }
            for occupied in subsets_of(line_cells).filter(|cells| cells.count_ones() as usize == tiles.len()) {
                let cells = line.iter().filter(|&&cell| has_cell(occupied, cell));
                ways.push(cells.zip(&tiles).fold(empty, |board, (&cell, &tile)| board.with(cell, tile)));
            }
        }
        ways.retain(|way| self.slide_freely(way, direction).afterstate == wanted);
        ways
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::Ranking;
    use std::collections::HashMap;

    #[test]
    fn undoing_finds_just_the_positions_that_slide_there() {
        let game = Game::plain("2x3".parse().unwrap());
        let ranking = Ranking::with_max_tile(game.size(), 8).unwrap();
        let mut expected = HashMap::<(Board, Move), Vec<Board>>::new();
        for position in (0..ranking.count()).map(|rank| ranking.unrank(rank).unwrap()) {
            for direction in Move::ALL {
                expected.entry((position, direction)).or_default();
            }
            for (direction, slide) in game.slides(&position) {
                expected.entry((slide.afterstate, direction)).or_default().push(position);
            }
        }
        for ((afterstate, direction), positions) in expected {
            let mut found = game.before_slide(&afterstate, direction);
            found.retain(|position| ranking.rank(position).is_some());
            found.sort_by_key(|position| ranking.rank(position));
            assert_eq!(found, positions, "{afterstate} by {direction}");
        }
    }
}
