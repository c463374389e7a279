use super::{Dice, Player, no_move};
use crate::error::Result;
use crate::game::{Board, Game, Move};

const MOVES: usize = 6;
const POPULATION: usize = 90;
const CROSSOVER: f64 = 0.8;
const MUTATION: f64 = 0.8;
const TOURNAMENT: usize = 5;
const GENERATIONS: usize = 50;
const PATIENCE: usize = 10;
/// What each later move's score counts for.
const DISCOUNT: f64 = 0.9;

type Genome = [Move; MOVES];

/// Every six moves, evolves a list of the next six.
pub struct Genetic;

/// The score of one simulated run. A list that makes no move at all is worse than any other.
fn fitness(game: &Game, start: &Board, genome: &Genome, dice: &mut Dice) -> f64 {
    let (mut position, mut score, mut weight) = (*start, 0.0, 1.0);
    for &direction in genome {
        if let Some(slide) = game.slide(&position, direction) {
            score += weight * f64::from(slide.score);
            position = dice.spawn(game, &slide.afterstate);
        }
        weight *= DISCOUNT;
    }
    if position == *start { -1.0 } else { score }
}

fn offspring(population: &[(Genome, f64)], dice: &mut Dice) -> Genome {
    let mut parent = || {
        (0..TOURNAMENT)
            .map(|_| population[dice.below(POPULATION)])
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(population[0].0, |best| best.0)
    };
    let (mut child, other) = (parent(), parent());
    if dice.unit() < CROSSOVER {
        child = std::array::from_fn(|gene| [child, other][dice.below(2)][gene]);
    }
    if dice.unit() < MUTATION {
        child[dice.below(MOVES)] = Move::ALL[dice.below(4)];
    }
    child
}

impl Player for Genetic {
    fn choose(&self, game: &Game, position: &Board, seed: u64) -> Result<Move> {
        let plan = self.plan(game, position, seed)?;
        plan.into_iter().find(|&direction| game.slide(position, direction).is_some()).ok_or_else(|| no_move(position))
    }

    fn plan(&self, game: &Game, position: &Board, seed: u64) -> Result<Vec<Move>> {
        let dice = &mut Dice::new(seed, 0);
        let (mut population, mut best, mut unchanged) = (Vec::new(), ([Move::Left; MOVES], f64::MIN), 0);
        for generation in 0..GENERATIONS {
            let born = |_| {
                let genome = if generation == 0 {
                    std::array::from_fn(|_| Move::ALL[dice.below(4)])
                } else {
                    offspring(&population, dice)
                };
                (genome, fitness(game, position, &genome, dice))
            };
            population = (0..POPULATION).map(born).collect();
            let fittest = population.iter().fold(best, |best, &next| if next.1 > best.1 { next } else { best });
            unchanged = if fittest.1 > best.1 { 0 } else { unchanged + 1 };
            best = fittest;
            if unchanged == PATIENCE {
                break;
            }
        }
        Ok(best.0.to_vec())
    }

    fn policy_seconds(&self) -> Option<f64> {
        None
    }
}
