use super::{
    Outcome,
    output::{Output, field, table},
};
use crate::analysis::bounds::{Bound, bounds};
use crate::units::grouped;

#[derive(clap::Args)]
pub struct Arguments {
    /// ROWSxCOLUMNS
    size: crate::Size,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Outcome {
    let cells = |bound: Bound| [grouped(bound.value), if bound.attained { "attained" } else { "bound" }.into()];
    out.result(&bounds(arguments.size), |bounds| {
        let rows = bounds.score_ranges.iter().map(|range| {
            [&[range.top_tile.to_string()][..], &cells(range.min_score), &cells(range.max_score)].concat()
        });
        let headline = vec![
            field("top tile", cells(bounds.top_tile).join("  ")),
            field("max score", cells(bounds.max_score).join("  ")),
            String::new(),
        ];
        [headline, table(&["top tile", "least score", "", "greatest score", ""], rows)].concat()
    })
}
