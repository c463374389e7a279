use super::{
    Outcome,
    boards::BoardArguments,
    game::RuleArguments,
    output::{Output, board_lines, field},
    rows::Row,
    solve::parse_seconds,
};
use crate::Prover;
use crate::database::ReachRow;
use crate::notation::csv_form;
use std::time::{Duration, Instant};

/// A few seconds' work.
const EFFORT: u64 = 500_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// Search each board for this long, in place of a fixed amount of work
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time_limit: Option<Duration>,
    /// The afterstates that each proof may expand [default: 500000]
    #[arg(long, value_name = "N")]
    effort: Option<u64>,
    /// Print a game that reaches the board
    #[arg(long)]
    witness: bool,
    #[command(flatten)]
    rules: RuleArguments,
    #[command(flatten)]
    boards: BoardArguments,
}

impl Row for ReachRow {
    fn columns() -> Vec<&'static str> {
        vec!["board", "game", "reachability", "reason", "witness"]
    }

    fn cells(&self) -> Vec<String> {
        let witness = self.proof.witness.iter().flatten().map(csv_form).collect::<Vec<_>>().join(" ");
        vec![
            csv_form(&self.board),
            self.game.clone(),
            self.proof.reachability.to_string(),
            self.proof.reason.clone(),
            witness,
        ]
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = board_lines(&self.board, 0);
        lines.extend([
            field("game", &self.game),
            field("reachability", self.proof.reachability),
            field("reason", &self.proof.reason),
        ]);
        lines.extend(
            self.proof
                .witness
                .iter()
                .flatten()
                .enumerate()
                .map(|(step, board)| field(if step == 0 { "witness" } else { "" }, board)),
        );
        lines
    }
}

pub fn run(Arguments { time_limit, effort, witness, rules, boards }: Arguments, out: &mut Output) -> Outcome {
    let effort = effort.unwrap_or(if time_limit.is_some() { u64::MAX } else { EFFORT });
    let provers = crate::game::BySize::default();
    boards.answer(&boards.reader(), out, |board| {
        let made =
            provers.get(board.size(), || rules.game(board.size()).map(|game| (game.to_string(), Prover::new(&game))));
        let ((game, prover), began) = (made.as_ref().map_err(Clone::clone)?, Instant::now());
        let mut proof =
            prover.prove_until(board, effort, &|| time_limit.is_some_and(|limit| began.elapsed() > limit))?;
        proof.witness.take_if(|_| !witness);
        Ok(ReachRow { board: *board, game: game.clone(), proof })
    })
}
