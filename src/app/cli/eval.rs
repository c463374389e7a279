//! `eval`: searches boards to a fixed depth, with no database. The rules apply to each board at its own size.

use super::{
    CommandResult,
    boards::BoardArguments,
    explain::explanation_lines,
    game::RuleArguments,
    leaves::LeavesArguments,
    output::{Output, board_lines, field, next_tile_lines},
    rows::{Cells, Row},
};
use crate::query::database::{BoundedValuation, EvalRow, reader_for};
use crate::rules::notation::csv_form;

#[derive(clap::Args)]
pub struct Arguments {
    /// The number of moves to look at [default: 3; a whole-game player chooses, and gives the chance of the next great tile]
    #[arg(long, value_name = "D")]
    depth: Option<u32>,
    /// Give each move's new tiles with their values and best replies, the worst of them, and the likeliest line
    #[arg(long, conflicts_with = "csv")]
    explain: bool,
    #[command(flatten)]
    leaves: LeavesArguments,
    #[command(flatten)]
    rules: RuleArguments,
    #[command(flatten)]
    boards: BoardArguments,
}

impl Row for EvalRow {
    fn columns() -> Vec<&'static str> {
        [vec!["board"], BoundedValuation::columns()].concat()
    }

    fn cells(&self, cells: &mut Cells) {
        cells.text(&csv_form(&self.board));
        BoundedValuation::from(self.valuation.clone()).cells(cells);
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = [board_lines(&self.board, 0), BoundedValuation::from(self.valuation.clone()).lines()].concat();
        lines.extend(self.next_tile.iter().flat_map(next_tile_lines));
        lines.extend(self.note.iter().map(|note| field("note", note)));
        let kind = self.valuation.value_kind;
        lines.extend(self.explanation.iter().flat_map(|explanation| explanation_lines(explanation, kind)));
        lines
    }
}

pub fn run(Arguments { depth, explain, leaves, rules, boards }: Arguments, out: &mut Output) -> CommandResult {
    depth.map_or(Ok(()), crate::play::depth::check_depth)?;
    let network = leaves.open()?;
    let games = crate::rules::game::BySize::default();
    // A flat board may not show its size.
    let reader = reader_for(boards.reader(), network.iter().map(|network| network.game().size()));
    boards.answer(&reader, out, |board, _| {
        let game = games.get(board.size(), || rules.game(board.size())).as_ref().map_err(Clone::clone)?;
        EvalRow::new(game, board, depth, network.as_ref(), explain, &|| false)
    })
}
