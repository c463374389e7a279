use crate::support::{Sandbox, seeded};
use proptest::prelude::*;
use tb2048::{Board, BoardId, Ranking, Size};

#[test]
fn the_documented_ids_and_ranks() {
    let examples = [
        ("1100000000000000", "2:1:11", "0"),
        ("0000000000000a0a", "2:119:AA", "14386"),
        ("1110000000000000", "3:121:111", "14520"),
        ("bbbbbbbbbbbbbbbb", "16:65519:BBBBBBBBBBBBBBBB", "184884258895036238"),
    ];
    for (board, id, rank) in examples {
        for command in [format!("rank {board}"), format!("unrank {}", id.to_lowercase()), format!("unrank {rank}")] {
            let row = Sandbox::new().json(&command);
            assert_eq!([&row["board"], &row["id"], &row["rank"]], [board, id, rank]);
        }
    }
    assert_eq!(Ranking::new("3x3".parse().unwrap()).count(), 2_357_947_600);
    assert_eq!(
        Sandbox::new().json("rank hhhhhhhhhhhhhhhh --max-tile 131072")["rank"],
        (18u128.pow(16) - 274).to_string()
    );
    assert!(Sandbox::new().json("rank h100000000000000")["rank"].is_null());
}

#[test]
fn ranks_follow_id_order() {
    let size = Size::new(2, 3).unwrap();
    let all = (0..4u32.pow(6))
        .map(|number| Board::new(size, &[0, 1, 2, 3, 4, 5].map(|cell| (number >> (2 * cell) & 3) as u8)).unwrap());
    let mask = |board: &Board| {
        board.exponents().iter().rev().fold(0u32, |mask, &exponent| 2 * mask + u32::from(exponent != 0))
    };
    let mut boards: Vec<Board> = all.filter(|board| mask(board).count_ones() >= 2).collect();
    boards.sort_by_key(|board| (mask(board).count_ones(), mask(board), board.exponents().to_vec()));
    let listed = Sandbox::new().rows("unrank 0 --count 99999 --size 2x3 --max-tile 8", "");
    assert_eq!(
        listed.iter().map(|row| row["board"].as_str().unwrap().to_string()).collect::<Vec<_>>(),
        boards.iter().map(Board::to_string).collect::<Vec<_>>()
    );
    assert_eq!(listed.last().unwrap()["global_id"], 57);
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn rank_undoes_unrank(rows in 1..=4usize, columns in 2..=4usize, exponent in 1..=17u32, draw in any::<u128>(), shift in 0..70u32) {
        let ranking = Ranking::with_max_tile(Size::new(rows, columns).unwrap(), 1 << exponent).unwrap();
        let rank = (draw % ranking.count()) >> shift.saturating_sub(20);
        let board = ranking.unrank(rank).unwrap();
        prop_assert_eq!(ranking.rank(&board), Some(rank));
        prop_assert_eq!(BoardId::parse(&BoardId::of(&board).unwrap().to_string(), board.size()).unwrap().board(), board);
    }
}
