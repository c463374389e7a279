//! `eval`: searches boards to a fixed depth, with no database. The rules apply to each board at its own size.

use super::{
    Outcome,
    boards::BoardArguments,
    game::RuleArguments,
    output::{Output, board_lines},
    rows::Row,
};
use crate::Valuation;
use crate::database::{BoundedValuation, EvalRow};
use crate::notation::csv_form;

#[derive(clap::Args)]
pub struct Arguments {
    /// The number of moves to look at
    #[arg(long, value_name = "D")]
    depth: u32,
    #[command(flatten)]
    rules: RuleArguments,
    #[command(flatten)]
    boards: BoardArguments,
}

impl Row for EvalRow {
    fn columns() -> Vec<&'static str> {
        [vec!["board"], BoundedValuation::columns()].concat()
    }

    fn cells(&self) -> Vec<String> {
        [vec![csv_form(&self.board)], BoundedValuation::from(self.valuation.clone()).cells()].concat()
    }

    fn lines(&self) -> Vec<String> {
        [board_lines(&self.board, 0), BoundedValuation::from(self.valuation.clone()).lines()].concat()
    }
}

pub fn run(Arguments { depth, rules, boards }: Arguments, out: &mut Output) -> Outcome {
    crate::depth::check_depth(depth)?;
    let games = crate::game::BySize::default();
    boards.answer(&boards.reader(), out, |board| {
        let game = games.get(board.size(), || rules.game(board.size())).as_ref().map_err(Clone::clone)?;
        let found = crate::evaluate(game, board, depth)?;
        Ok(EvalRow { board: *board, valuation: Valuation::of_search(found, depth) })
    })
}
