//! A game's rows and groups, which fix where every value lies.

use super::MemoryPlan;
use crate::engine::lanes::model::{Atlas, Design, DesignSize, Family, Geometry, LayerMaps, Plan, RowCounts};
use crate::engine::lanes::table::{LaneLayer, LaneSummary, layout_hash};
use crate::rules::game::{Game, tile_of};
use crate::storage::{Part, Precision, Scale, Thinning};
use crate::sys::control::Job;
use crate::sys::error::Result;

/// A file of several layers is done within a second or so, so a stop can wait for its end.
const MAX_PART_VALUES: u64 = 1 << 27;
const MIN_PART_VALUES: u64 = 1 << 12;

pub struct Laid {
    pub atlas: Atlas,
    pub families: Vec<Family>,
    pub size: DesignSize,
    pub maps: LayerMaps,
    pub computed: Scale,
    pub hash: u64,
}

impl Laid {
    pub fn out(game: &Game, threshold: u8, job: &Job) -> Result<Self> {
        Self::new(game, threshold, job, |plan, _| plan)
    }

    /// With the groups that are won too.
    pub fn with_won(game: &Game, threshold: u8, job: &Job) -> Result<Self> {
        Self::new(game, threshold, job, |plan, geometry| plan.with_won(geometry))
    }

    fn new(game: &Game, threshold: u8, job: &Job, widen: fn(Plan, &Geometry) -> Plan) -> Result<Self> {
        let Design { geometry, plan, size } = Design::choose(game, Some(threshold))?;
        MemoryPlan::new(&size, 0.0, job).check(job)?;
        let mut atlas = Atlas::new(geometry);
        atlas.list_rows(&plan, job)?;
        if size.is_worth_narrowing {
            atlas.narrow(&plan, job)?;
        }
        let plan = widen(plan, &atlas.geometry);
        atlas.list_rows(&plan, job)?;
        let families = plan.families();
        let counts_of =
            |family| RowCounts { rows: atlas.rows(family).len(), sources: atlas.rows(family).sources.len() };
        let maps = LayerMaps::new(&plan, plan.sums(game), counts_of);
        let computed = computing_scale(game.has_goal(), threshold, &plan);
        let hash = layout_hash(&atlas, &families, &maps, computed);
        Ok(Self { atlas, families, size, maps, computed, hash })
    }

    /// That of a whole table with no error.
    pub fn summary(&self, value: f64, scale: Scale, parts: Vec<Part>) -> LaneSummary {
        LaneSummary {
            value,
            scale,
            threshold: self.atlas.geometry.threshold,
            courses: self.atlas.geometry.course_cells(),
            layout: Some(self.hash),
            error_per_layer: 0.0,
            layers: self.maps.0.iter().map(|(&sum, map)| LaneLayer { sum, values: map.stored_values() }).collect(),
            parts,
            thinning: Thinning::default(),
        }
    }

    pub fn parts(&self, scale: Scale, least_parts: u64) -> Vec<Part> {
        let limit = (self.maps.stored_values(..) / least_parts).clamp(MIN_PART_VALUES, MAX_PART_VALUES);
        Part::cut(self.maps.0.iter().map(|(&sum, map)| (sum, map.stored_values())), limit, scale)
    }
}

/// A value with its board's potential is at most the greatest potential of any position.
fn computing_scale(has_goal: bool, threshold: u8, plan: &Plan) -> Scale {
    if has_goal {
        return Scale::new(Precision::Bits32, 1, true);
    }
    let of_small_tiles = |family: Family| u64::from(family.small_sum + tile_of(2)) * u64::from(threshold - 2);
    let greatest = plan.groups().map(|(tiles, family)| tiles.potential() + of_small_tiles(family)).max().unwrap_or(0);
    // The room above it keeps a value that is rounded up to 16 or 24 bits from overflowing.
    Scale::new(Precision::Bits32, greatest + greatest / 1024, false)
}
