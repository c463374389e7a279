//! How a whole-game player chooses: by its table where that has the position, and else by a search that goes deeper as
//! the risk grows, and follows only the moves that may be best.

use super::{
    RiskModel, pack_any,
    stages::upright,
    table::{look_up, table_board},
};
use crate::play::ntuple::{
    SearchRoom, kernel_for,
    network::advise_on_damage,
    search::{IdleLevels, Leaves, PackedSearch},
};
use crate::rules::game::{Board, Game, Move, Moves};
use crate::rules::kernel::Kernel;
use crate::sys::error::Result;
use std::cmp::Reverse;

/// A search counts safety in so many steps.
const CERTAINTY: i32 = 1 << 30;
/// About what a game that goes on is still to score. The ledger's own figure is a poor guide in stages that it hardly saw.
const POINTS_AT_STAKE: i64 = 1 << 18;

/// For each depth from 2: the least risk at which it is searched, and how many variances of the best move's safety
/// another move may lose and still be searched so deep.
const DEEPENINGS: [(f32, f32); 3] = [(0.0, 2.0), (0.005, 0.5), (0.05, 0.2)];
/// The same variances for the later moves of a search.
const LATER_VARIANCES: f32 = 0.2;
const LEAST_VARIANCE: f32 = 1e-3;

/// A move that was passed over is searched at most this deep for its figure, which stays this far below the best.
const DEPTH_OF_OTHERS: u32 = 3;
const LEAST_LOSS: i32 = CERTAINTY >> 20;

/// What a whole-game player makes of a position.
#[derive(Default)]
pub struct Judgement {
    pub best: Option<Move>,
    /// The moves that its search looked at. It is 1 if the table chose.
    pub depth: u32,
    pub safety: Moves,
    /// What the moves are ranked by: their safety, with credit for their merges.
    merit: Moves,
    /// For a position of the table's own stages, each stored move's proven chance of its goal.
    pub proven: Moves,
}

impl Judgement {
    /// Whether it is the player's choice, or that move's equal.
    pub fn is_best(&self, direction: Move) -> bool {
        self.best.is_some_and(|best| self.merit[direction] == self.merit[best])
    }

    /// That of the best move, if there is one.
    #[cfg(feature = "cli")]
    pub fn best_safety(&self) -> Option<f64> {
        self.safety[self.best?]
    }
}

pub(super) struct JudgeTools {
    kernel: Kernel,
    idle_levels: IdleLevels,
}

impl JudgeTools {
    pub(super) fn new(game: &Game) -> Self {
        Self { kernel: kernel_for(game), idle_levels: IdleLevels::default() }
    }
}

struct Contender {
    direction: Move,
    afterstate: Board,
    packed: u64,
    score: u32,
    safety: i32,
    proven: Option<f64>,
}

impl Contender {
    /// No loss takes back what the move merges, so that share of the stake is safe.
    fn merit(&self) -> i32 {
        let score = i64::from(self.score);
        let spared_risk = i64::from(CERTAINTY - self.safety) * score / (score + POINTS_AT_STAKE);
        self.safety + spared_risk as i32
    }
}

fn risk_of(safety: i32) -> f32 {
    (CERTAINTY - safety) as f32 / CERTAINTY as f32
}

/// The least safety that is within so many variances of the best.
fn within(variances: f32, best: i32) -> i32 {
    let risk = risk_of(best);
    best - (variances * (risk * (1.0 - risk) + LEAST_VARIANCE) * CERTAINTY as f32) as i32
}

/// The best comes first. Among equals, all images of a board are treated alike.
fn rank(contenders: &mut [Contender]) {
    contenders.sort_by_key(|contender| (Reverse(contender.merit()), upright(contender.packed)));
}

impl Leaves for RiskModel {
    const COUNTS_MERGES: bool = false;
    const NEARLY_BEST: Option<fn(i32) -> i32> = Some(|best| within(LATER_VARIANCES, best));

    fn value_all(&self, afterstates: &[u64], room: &mut SearchRoom, values: &mut Vec<i32>) {
        values.extend(self.safeties_in(afterstates, room).iter().map(|safety| (safety * CERTAINTY as f32) as i32));
    }
}

impl RiskModel {
    /// Chooses among the moves that `is_allowed` lets through. Only the best has a safety that can be relied on.
    pub fn choose(&self, position: &Board, is_allowed: impl Fn(Move) -> bool) -> Result<Judgement> {
        self.judge_among(position, is_allowed, false)
    }

    /// The same choice, with a searched figure for every move.
    pub fn judge(&self, position: &Board) -> Result<Judgement> {
        self.judge_among(position, |_| true, true)
    }

    fn judge_among(&self, position: &Board, is_allowed: impl Fn(Move) -> bool, is_thorough: bool) -> Result<Judgement> {
        let mut contenders = self.contenders(position, is_allowed);
        if contenders.is_empty() {
            return Ok(Judgement { depth: 1, ..Judgement::default() });
        }
        let (settled, depth) = match self.take_from_table(&mut contenders)? {
            0 => self.deepen(&mut contenders, is_thorough),
            stored => (stored, 1),
        };
        if is_thorough {
            for other in &mut contenders[settled..] {
                other.safety = self.search(other.packed, DEPTH_OF_OTHERS);
            }
        }
        let below_best = (contenders[0].merit() - LEAST_LOSS).max(0);
        let mut judgement = Judgement { best: Some(contenders[0].direction), depth, ..Judgement::default() };
        for (place, contender) in contenders.iter().enumerate() {
            let ceiling = if place < settled { CERTAINTY } else { below_best };
            let share = |steps: i32| Some(f64::from(steps.min(ceiling)) / f64::from(CERTAINTY));
            judgement.safety[contender.direction] = share(contender.safety);
            judgement.merit[contender.direction] = share(contender.merit());
            judgement.proven[contender.direction] = contender.proven;
        }
        Ok(judgement)
    }

    /// Ranked by the network alone.
    fn contenders(&self, position: &Board, is_allowed: impl Fn(Move) -> bool) -> Vec<Contender> {
        let slides = self.file.game.slides(position).filter(|&(direction, _)| is_allowed(direction));
        let mut contenders = Vec::with_capacity(Move::ALL.len());
        for (direction, slide) in slides {
            let afterstate = slide.afterstate;
            contenders.push(Contender {
                direction,
                afterstate,
                packed: pack_any(&afterstate),
                score: slide.score,
                safety: 0,
                proven: None,
            });
        }
        let packed: Vec<u64> = contenders.iter().map(|contender| contender.packed).collect();
        let mut safeties = Vec::new();
        self.value_all(&packed, &mut SearchRoom::default(), &mut safeties);
        for (contender, safety) in contenders.iter_mut().zip(safeties) {
            contender.safety = safety;
        }
        rank(&mut contenders);
        contenders
    }

    /// Puts the stored moves first, with their stored figures, and counts them. The table speaks only if it has the
    /// network's own choice, and could have had every move: it must not win by default.
    fn take_from_table(&self, contenders: &mut [Contender]) -> Result<usize> {
        let boards: Option<Vec<Board>> =
            contenders.iter().map(|contender| table_board(&contender.afterstate)).collect();
        let mut stored = 0;
        for (place, board) in boards.iter().flatten().enumerate() {
            let Some(tabled) = look_up(&self.file.container, board).map_err(advise_on_damage)? else {
                if place == 0 {
                    break;
                }
                continue;
            };
            let contender = &mut contenders[place];
            contender.safety = (tabled.safety * f64::from(CERTAINTY)) as i32;
            contender.proven = (*board == contender.afterstate).then_some(tabled.proven);
            contenders.swap(stored, place);
            stored += 1;
        }
        rank(&mut contenders[..stored]);
        Ok(stored)
    }

    /// Searches ever fewer moves ever deeper. Gives how many were left, which come first, and the depth.
    fn deepen(&self, contenders: &mut [Contender], is_thorough: bool) -> (usize, u32) {
        let mut open = contenders.len();
        let mut depth = 1;
        for (least_risk, variances) in DEEPENINGS {
            let best = contenders[0].merit();
            if risk_of(best) < least_risk {
                break;
            }
            open = contenders[..open].partition_point(|contender| contender.merit() >= within(variances, best));
            if open == 1 && !is_thorough {
                break;
            }
            depth += 1;
            for contender in &mut contenders[..open] {
                contender.safety = self.search(contender.packed, depth);
            }
            rank(&mut contenders[..open]);
        }
        (open, depth)
    }

    /// `depth` counts the move that left this afterstate.
    fn search(&self, afterstate: u64, depth: u32) -> i32 {
        let JudgeTools { kernel, idle_levels } = &self.tools;
        idle_levels.lend(depth - 1, |levels| PackedSearch::new(self, kernel, &|| false).value(afterstate, levels))
    }
}
