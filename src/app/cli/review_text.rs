//! A review as text: how the game went, the moments that decided it, and then its parts in order.

use super::output::{estimate_text, field, interval_text, next_tile_lines, paragraphs, percent, table};
use crate::query::analysis::review::{Endgame, EndgameOutcome, Review, Reviewed, UncoveredStretch};
use crate::query::database::ValueKind;
use crate::rules::notation::drawing;
use crate::sys::units::{counted, grouped};
use std::collections::BTreeMap;

const CHART_WIDTH: usize = 60;
const CHART_BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// How many tables that are missing are named.
const SUGGESTIONS: usize = 3;

pub fn lines(review: &Review, lists_moves: bool) -> Vec<String> {
    let mut parts = vec![summary(review)];
    for alike in review.moments.chunk_by(|one, other| one.value_kind == other.value_kind) {
        parts.push(vec![format!("the moments that decided it, {}", measure_words(alike[0].value_kind))]);
        parts.extend(alike.iter().map(mistake_lines));
    }
    let has_moment = |endgame: &&Endgame| {
        review.moments.iter().any(|moment| (endgame.first..=endgame.last).contains(&moment.number))
    };
    parts.extend(review.endgames.iter().filter(has_moment).map(|endgame| endgame_chart(endgame, review)));
    parts.extend((review.length > 0).then(|| parts_table(review)));
    parts.push(remarks(review));
    parts.extend((lists_moves && !review.moves.is_empty()).then(|| moves_table(&review.moves)));
    parts.retain(|part| !part.is_empty());
    paragraphs(&parts)
}

pub fn measure_words(kind: ValueKind) -> &'static str {
    match kind {
        ValueKind::Chance => "by the chance lost",
        ValueKind::Score => "by the points lost",
        ValueKind::Estimate => "by a network's estimate of the points lost",
        ValueKind::Depth => "by the points lost over the next few moves",
    }
}

pub fn estimated_percent(share: f64) -> String {
    format!("~{}", percent(share))
}

fn best_text(reviewed: &Reviewed) -> String {
    match (reviewed.best, reviewed.proven) {
        (Some(best), _) => best.to_string(),
        (None, Some(proven)) => format!("{proven}?"),
        (None, None) => "?".into(),
    }
}

fn loss_text(reviewed: &Reviewed) -> String {
    if reviewed.leaves_table {
        return "leaves the table".into();
    }
    let bounds = interval_text(reviewed.loss_interval(), reviewed.value_kind);
    match reviewed.loss_estimate {
        Some(estimate) => format!("{bounds}, {}", estimate_text(estimate, reviewed.value_kind)),
        None => bounds,
    }
}

fn moves_table(moves: &[Reviewed]) -> Vec<String> {
    let row = |reviewed: &Reviewed| {
        let shows_loss = reviewed.notable || reviewed.loss.is_none();
        vec![
            reviewed.number.to_string(),
            reviewed.board.to_string(),
            reviewed.played.to_string(),
            best_text(reviewed),
            interval_text(reviewed.value_interval(), reviewed.value_kind),
            if shows_loss { loss_text(reviewed) } else { String::new() },
            reviewed.database.clone(),
        ]
    };
    table(&["move", "board", "played", "best", "value", "loss", "database"], moves.iter().map(row))
}

fn moves_text(first: usize, last: usize) -> String {
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}

fn outcome_words(endgame: &Endgame) -> &'static str {
    match endgame.outcome {
        EndgameOutcome::Made => "goal made",
        EndgameOutcome::Lost => "no move left",
        EndgameOutcome::Left => "the game went on",
        EndgameOutcome::Open => "the replay stops",
    }
}

fn endgame_row(endgame: &Endgame) -> Vec<String> {
    let kept = match (endgame.chance_kept, endgame.chance_kept_bounds) {
        (Some(kept), _) => format!("chance kept {}", percent(kept)),
        (_, Some(kept)) => format!("chance kept between {} and {}", percent(kept.lower), percent(kept.upper)),
        _ => format!("score lost {}", interval_text(endgame.loss, endgame.value_kind)),
    };
    let result = format!("{}; {kept}, {}", outcome_words(endgame), counted(endgame.notable, "mistake"));
    let accuracy = endgame.accuracy.map_or("-".into(), percent);
    vec![moves_text(endgame.first, endgame.last), endgame.database.clone(), accuracy, result]
}

fn stretch_row(stretch: &UncoveredStretch) -> Vec<String> {
    let accuracy = stretch.estimated_accuracy.map_or("-".into(), estimated_percent);
    vec![moves_text(stretch.first, stretch.last), "none".into(), accuracy, stretch.reason.clone()]
}

fn parts_table(review: &Review) -> Vec<String> {
    let endgames = review.endgames.iter().map(|endgame| (endgame.first, endgame_row(endgame)));
    let stretches = review.uncovered.iter().map(|stretch| (stretch.first, stretch_row(stretch)));
    let in_order: BTreeMap<usize, Vec<String>> = endgames.chain(stretches).collect();
    table(&["moves", "table", "best moves", ""], in_order.into_values())
}

/// The tables' warnings, and the tables that would cover the most of the rest.
fn remarks(review: &Review) -> Vec<String> {
    let mut lines = Vec::new();
    for endgame in &review.endgames {
        let moves = moves_text(endgame.first, endgame.last);
        lines.extend(endgame.warnings.iter().map(|warning| format!("warning: in moves {moves}, {warning}")));
    }
    let mut covered = BTreeMap::<&str, usize>::new();
    for table in review.uncovered.iter().flat_map(|stretch| &stretch.would_cover) {
        *covered.entry(&table.command).or_default() += table.moves;
    }
    let mut covered = Vec::from_iter(covered);
    covered.sort_by_key(|&(_, moves)| std::cmp::Reverse(moves));
    let suggestion = |(command, moves)| format!("`{command}` would cover {}", counted(moves, "move"));
    lines.extend(covered.into_iter().take(SUGGESTIONS).map(suggestion));
    lines
}

fn endgame_chart(endgame: &Endgame, review: &Review) -> Vec<String> {
    let heading = format!("the value in moves {}, by {}", moves_text(endgame.first, endgame.last), endgame.database);
    let start = review.moves.partition_point(|reviewed| reviewed.number < endgame.first);
    [vec![heading], chart(&review.moves[start..=start + endgame.last - endgame.first])].concat()
}

/// The best move's value along some moves, and a mark under each mistake. A column shows the least of its moves.
fn chart(moves: &[Reviewed]) -> Vec<String> {
    let value = |reviewed: &Reviewed| reviewed.value_interval().lower;
    let kind = moves[0].value_kind;
    let top = if kind == ValueKind::Chance { 1.0 } else { moves.iter().map(value).fold(f64::MIN_POSITIVE, f64::max) };
    let columns = moves.chunks(moves.len().div_ceil(CHART_WIDTH));
    let bar = |column: &[Reviewed]| {
        let share = column.iter().map(value).fold(top, f64::min) / top;
        CHART_BARS[(share * (CHART_BARS.len() - 1) as f64).round() as usize]
    };
    let mark = |column: &[Reviewed]| if column.iter().any(|reviewed| reviewed.notable) { '^' } else { ' ' };
    let [first, last] =
        [&moves[0], &moves[moves.len() - 1]].map(|reviewed| interval_text(reviewed.value_interval(), kind));
    let mut lines = vec![format!("  {}  {first} to {last}", columns.clone().map(bar).collect::<String>())];
    let marks: String = columns.map(mark).collect();
    lines.extend(marks.contains('^').then(|| format!("  {marks}")));
    lines
}

fn mistake_lines(mistake: &Reviewed) -> Vec<String> {
    let [value, loss] =
        [mistake.value_interval(), mistake.loss_interval()].map(|known| interval_text(known, mistake.value_kind));
    let heading = format!(
        "move {}: {} lost {loss} of {value}; the best was {}",
        mistake.number,
        mistake.played,
        best_text(mistake)
    );
    let habit = mistake.habit.map(|habit| format!("it {}", habit.words()));
    let chances = mistake.next_tile.iter().flat_map(next_tile_lines);
    let drawn = drawing(&mistake.board, 0).into_iter().chain(habit).chain(chances);
    [heading].into_iter().chain(drawn.map(|line| format!("  {line}"))).collect()
}

fn summary(review: &Review) -> Vec<String> {
    let length = counted(review.length, "move");
    let mut lines = vec![field("covered", format_args!("{} of {length}", grouped(review.moves.len() as u64)))];
    let exact = review.moves.iter().filter(|reviewed| reviewed.value_kind.is_exact());
    let exact_count = exact.clone().count();
    if let Some(accuracy) = review.accuracy {
        let moves = counted(exact_count - review.unsettled, "move");
        lines.push(field("accuracy", format_args!("{} of the {moves} that tables grade were best", percent(accuracy))));
        let notable = exact.filter(|reviewed| reviewed.notable).count();
        lines.push(field("mistakes", notable));
        if notable < review.mistakes {
            let slips = counted(review.mistakes - notable, "move");
            let tolerance = 100.0 * review.tolerance;
            lines.push(field("passed over", format_args!("{slips} that lost under {tolerance}% of the value")));
        }
    }
    if let Some(accuracy) = review.estimated_accuracy.map(estimated_percent) {
        let moves = counted(review.moves.len() - exact_count, "move");
        lines.push(field("estimated", format_args!("{accuracy} of {moves} seem best, by a guess that can be wrong")));
    }
    if review.unsettled > 0 {
        let moves = counted(review.unsettled, "move");
        lines.push(field("unsettled", format_args!("{moves}, which a table forbids or has only bounds for")));
    }
    if let Some(endgame) = review.endgames.last() {
        let moves = moves_text(endgame.first, endgame.last);
        lines.push(field(
            "last endgame",
            format_args!("{}, moves {moves}: {}", endgame.database, outcome_words(endgame)),
        ));
    }
    if review.moves.iter().any(|reviewed| reviewed.proven.is_some()) {
        lines.push(field("", "a move marked ? is that of a proven strategy, and ~ is an estimate"));
    }
    lines.extend(review.cut_short.iter().chain(&review.note).map(|note| field("note", note)));
    lines
}
