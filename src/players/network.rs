//! Networks with one hidden layer that imitate a teacher's moves.

use super::{Dice, Player, best_by};
use crate::control::Job;
use crate::error::Result;
use crate::game::LARGE;
use crate::game::{Board, Game, Move};
use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, s};

const HIDDEN: usize = 1000;
const MINIBATCH: usize = 64;
const LEARNING_RATE: f32 = 2e-3;

#[derive(Clone, Copy, PartialEq)]
pub enum Inputs {
    /// The cells.
    Raw,
    /// For each move the empty cells, equal neighbours and top tile after it; monotonicity in four directions; and
    /// the present top tile.
    Features,
}

impl Inputs {
    fn count(self, game: &Game) -> usize {
        if self == Self::Raw { game.size().cells() } else { 17 }
    }

    /// Each input is scaled to about unit size, and a constant 1 comes last.
    fn of(self, game: &Game, position: &Board) -> Vec<f32> {
        let height = |exponent: u8| f32::from(if exponent == LARGE { 15 } else { exponent }) / 4.0;
        if self == Self::Raw {
            return position.exponents().iter().map(|&exponent| height(exponent) - 0.5).chain([1.0]).collect();
        }
        let neighbours = |board: Board, toward: Move| {
            game.lines(toward)
                .iter()
                .flat_map(|line| line.windows(2))
                .map(move |pair| (board.cells[usize::from(pair[0])], board.cells[usize::from(pair[1])]))
        };
        let after = |direction: Move| {
            game.slide(position, direction).map_or([-1.0; 3], |slide| {
                let pairs = [Move::Left, Move::Up]
                    .into_iter()
                    .flat_map(|toward| neighbours(slide.afterstate, toward))
                    .filter(|(a, b)| a == b && *a != 0)
                    .count();
                [
                    game.empty_cells(&slide.afterstate).count_ones() as f32 / 4.0,
                    pairs as f32 / 2.0,
                    height(slide.afterstate.top_exponent()) / 2.0,
                ]
            })
        };
        let monotonicity = |toward: Move| {
            -neighbours(*position, toward).map(|(near, far)| (height(far) - height(near)).max(0.0)).sum::<f32>() / 2.0
                + 1.0
        };
        Move::ALL
            .into_iter()
            .flat_map(after)
            .chain(Move::ALL.map(monotonicity))
            .chain([height(position.top_exponent()) / 2.0, 1.0])
            .collect()
    }
}

pub struct Network {
    inputs: Inputs,
    /// A row for each input and the constant, and then a row for each move.
    parameters: Array2<f32>,
}

impl Network {
    /// `None` if the number of parameters is wrong.
    pub fn new(inputs: Inputs, game: &Game, parameters: &[f64]) -> Option<Self> {
        let parameters = parameters.iter().map(|&parameter| parameter as f32).collect();
        Some(Self { inputs, parameters: Array2::from_shape_vec((inputs.count(game) + 5, HIDDEN), parameters).ok()? })
    }

    pub fn parameters(&self) -> Vec<f64> {
        self.parameters.iter().map(|&parameter| parameter.into()).collect()
    }

    fn layers(&self) -> (ArrayView2<'_, f32>, ArrayView2<'_, f32>) {
        self.parameters.view().split_at(Axis(0), self.parameters.nrows() - 4)
    }

    /// Minimises cross-entropy over the legal moves with Adam, at a rate that falls to zero.
    pub fn train(
        inputs: Inputs,
        game: &Game,
        mut examples: Vec<(Board, Move)>,
        epochs: u64,
        seed: u64,
        job: &Job,
    ) -> Self {
        let (dice, width) = (&mut Dice::new(seed, u64::MAX), inputs.count(game) + 1);
        let initial =
            |(row, _)| (dice.unit() as f32 - 0.5) * if row < width { 2.0 / (width as f32).sqrt() } else { 0.02 };
        let mut network = Self { inputs, parameters: Array2::from_shape_fn((width + 4, HIDDEN), initial) };
        let (mut mean, mut variance) =
            (Array2::<f32>::zeros((width + 4, HIDDEN)), Array2::<f32>::zeros((width + 4, HIDDEN)));
        let (mut step, steps) = (0, epochs * examples.len().div_ceil(MINIBATCH) as u64);
        for _ in 0..epochs {
            (1..examples.len()).rev().for_each(|last| examples.swap(last, dice.below(last + 1)));
            for batch in examples.chunks(MINIBATCH) {
                let gradient = network.gradient(game, batch);
                step += 1;
                let unbiased = (1.0 - 0.999f32.powf(step as f32)).sqrt() / (1.0 - 0.9f32.powf(step as f32));
                let rate = LEARNING_RATE * unbiased * (1.0 - (step - 1) as f32 / steps as f32);
                Zip::from(&mut network.parameters).and(&mut mean).and(&mut variance).and(&gradient).for_each(
                    |parameter, mean, variance, &slope| {
                        // The tiny terms keep a dead unit's averages out of the slow subnormal numbers.
                        (*mean, *variance) =
                            (0.9 * *mean + 0.1 * slope + 1e-20, 0.999 * *variance + 0.001 * slope * slope + 1e-20);
                        *parameter -= rate * *mean / (variance.sqrt() + 1e-8);
                    },
                );
                job.progress("train", step * MINIBATCH as u64, steps * MINIBATCH as u64);
            }
        }
        network
    }

    fn gradient(&self, game: &Game, batch: &[(Board, Move)]) -> Array2<f32> {
        let (first, second) = self.layers();
        let inputs = batch.iter().flat_map(|(position, _)| self.inputs.of(game, position)).collect();
        let inputs =
            Array2::from_shape_vec((batch.len(), first.nrows()), inputs).expect("every board has as many inputs");
        let hidden = inputs.dot(&first).mapv_into(|sum| sum.max(0.0));
        let mut errors = hidden.dot(&second.t());
        for (mut outputs, (position, taught)) in errors.rows_mut().into_iter().zip(batch) {
            let is_open = Move::ALL.map(|direction| direction == *taught || game.slide(position, direction).is_some());
            let greatest = (0..4).filter(|&index| is_open[index]).map(|index| outputs[index]).fold(f32::MIN, f32::max);
            let odds: [f32; 4] =
                std::array::from_fn(|index| if is_open[index] { (outputs[index] - greatest).exp() } else { 0.0 });
            for (index, output) in outputs.iter_mut().enumerate() {
                *output = (odds[index] / odds.iter().sum::<f32>() - f32::from(index == *taught as usize))
                    / batch.len() as f32;
            }
        }
        let mut hidden_errors = errors.dot(&second);
        Zip::from(&mut hidden_errors).and(&hidden).for_each(|error, &unit| *error *= f32::from(unit > 0.0));
        let mut gradient = Array2::zeros(self.parameters.raw_dim());
        gradient.slice_mut(s![..-4, ..]).assign(&inputs.t().dot(&hidden_errors));
        gradient.slice_mut(s![-4.., ..]).assign(&errors.t().dot(&hidden));
        gradient
    }
}

impl Player for Network {
    fn choose(&self, game: &Game, position: &Board, _: u64) -> Result<Move> {
        let ((first, second), mut hidden) = (self.layers(), Array1::<f32>::zeros(HIDDEN));
        self.inputs
            .of(game, position)
            .into_iter()
            .zip(first.rows())
            .for_each(|(input, row)| hidden.scaled_add(input, &row));
        let outputs = second.dot(&hidden.mapv_into(|sum| sum.max(0.0)));
        best_by(game, position, |direction, _| outputs[direction as usize])
    }

    fn policy_seconds(&self) -> Option<f64> {
        Some(6e-6)
    }
}
