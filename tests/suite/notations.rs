//! Every way to write a board, and files as people save them.

use crate::support::{Random, Sandbox, seeded};
use proptest::prelude::*;
use tb2048::{Board, BoardReader, Size};

const BOARD: &str = "3200000000010000";

fn game_state() -> String {
    let tile = |x: usize, y: usize, value: u32| format!(r#"{{"position":{{"x":{x},"y":{y}}},"value":{value}}}"#);
    let columns = format!(
        "[{},null,null,null],[{},null,null,null],[null,null,null,null],[null,null,{},null]",
        tile(0, 0, 8),
        tile(1, 0, 4),
        tile(3, 2, 2)
    );
    format!(r#"{{"grid":{{"size":4,"cells":[{columns}]}},"score":0}}"#)
}

fn examples() -> Vec<(String, &'static str)> {
    let plain = [
        BOARD,
        "3200_0000_0001_0000",
        "3:286:321",
        "8 4 . . / . . . . / . . . 2 / . . . .",
        "8 4 0 0|0 0 0 0|0 0 0 2|0 0 0 0",
        "8 4 - -; - - - -; _ _ _ 2; _ _ _ _",
        "8 4 . .\n. . . .\n. . . 2\n. . . .",
        "8,4,,\r\n,,,\r\n,,,2\r\n,,,",
        "8\t4\t\t\n\t\t\t\n\t\t\t2\n\t\t\t",
        "8,4,0,0,0,0,0,0,0,0,0,2,0,0,0,0",
        "8;4;;;;;;;;;;2;;;;",
        "[[8,4,0,0],[0,0,0,0],[0,0,0,2],[0,0,0,0]]",
        "[8, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0]",
        "[[8. 4. 0. 0.]\n [0. 0. 0. 0.]\n [0. 0. 0. 2.]\n [0. 0. 0. 0.]]",
        "array([[8.0e+00, 4, 0, 0],\n       [0, 0, 0, 0],\n       [0, 0, 0, 2],\n       [0, 0, 0, 0]], dtype=int32)",
        "[0000100000000023]",
    ];
    let flagged = [
        ("3 2 0 0 0 0 0 0 0 0 0 1 0 0 0 0", "--exponents"),
        ("0x0000100000000023", "--notation bitboard"),
        ("0x3200000000010000", "--notation hex"),
    ];
    plain
        .map(|text| (text, ""))
        .into_iter()
        .chain(flagged)
        .map(|(text, flags)| (text.into(), flags))
        .chain([(game_state(), "")])
        .collect()
}

#[test]
fn every_notation_gives_the_same_board() {
    let sandbox = Sandbox::new();
    for (text, flags) in examples() {
        assert_eq!(sandbox.json(&format!("rank {flags} '{text}'"))["board"], BOARD, "{text}");
        let rows = sandbox.rows(&format!("rank {flags} --file -"), &format!("{text}\n\n{text}\n"));
        assert_eq!(rows.iter().map(|row| &row["board"]).collect::<Vec<_>>(), [BOARD; 2], "{text}");
    }
    for (size, padded, board) in [
        ("3x3", "120f000f003fffff", "120000003"),
        ("2x4", "ffff12000003ffff", "12000003"),
        ("3x4", "120000000003ffff", "120000000003"),
    ] {
        assert_eq!(sandbox.json(&format!("rank --size {size} {padded}"))["board"], board);
    }
}

#[test]
fn tiles_with_grouped_digits() {
    for text in ["1,024\t2,048\n16,384\t2,0", "1.024;2.048\n16.384;2", "1\u{a0}024;2 048|16'384;2.000"] {
        assert_eq!(text.parse::<Board>().unwrap().to_string(), "abe1", "{text}");
    }
}

#[test]
fn an_ambiguous_form_gets_its_message() {
    let sandbox = Sandbox::new();
    sandbox.refuses("rank '3 2 0 0 0 0 0 0 0 0 0 1 0 0 0 0'", 2, "--exponents");
    sandbox.refuses(
        "rank 0x0000100000000023",
        2,
        "it is 0000100000000023, and with --notation bitboard it is 3200000000010000",
    );
    assert!(sandbox.feed("rank --file -", "#N/A,4,0,0,0,0,0,0,2\n").err.contains("line 1"));
    sandbox.refuses("rank 3.2E+15", 2, "spreadsheet");
    sandbox.refuses("rank 100000000023", 2, "leading zeros");
    assert!(sandbox.feed("rank --file -", "3200000000010000\n100000023\n").err.contains("leading zeros"));
    assert!(sandbox.feed("rank --file -", "2 2 . .\n4 . . 2\n").err.contains("--size"));
}

#[test]
fn a_table_as_people_save_it_gives_the_same_rows() {
    let sandbox = Sandbox::new();
    let clean =
        "name,board,note\nZoë,3200000000010000,=1+1\nB,\"2,2,0,0,0,0,0,0,0,0,0,0,0,0,0,1024\",\"a, \"\"b\"\"\"\n";
    let expected = sandbox.feed("rank --file - --csv", clean).out;
    assert!(
        expected.contains("3200_0000_0001_0000,3:286:321,3,286,321,234388,,Zoë,'=1+1\n")
            && expected.ends_with(",B,\"a, \"\"b\"\"\"\n"),
        "{expected}"
    );
    let with_separator = |separator: &str| {
        format!(
            "name{separator} BOARD {separator}note\nZoë{separator} 3200000000010000 {separator}=1+1\nB{separator}110000000000000A{separator}\"a, \"\"b\"\"\""
        )
    };
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>()
    };
    let texts = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("My boards,,\n\n{}", clean.replace('\n', "\n,,\n")),
        with_separator(";"),
        with_separator("\t"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        clean.chars().map(|mark| mark as u8).collect(),
    ]) {
        assert_eq!(sandbox.feed("rank --file - --csv", &bytes).out, expected, "{}", String::from_utf8_lossy(&bytes));
    }
    assert_eq!(sandbox.rows("rank --file -", &expected)[0]["board"], BOARD);
}

#[test]
fn a_quoted_field_may_take_several_lines() {
    let ran = Sandbox::new().feed("rank --file - --csv", "board,note\n\"2 2\n. .\",\"a\n\nb\"\n\n1z00,c\n");
    assert!(ran.out.contains("\n11_00,2:1:11,2,1,11,0,,\"a\n\nb\"\n"), "{}", ran.out);
    assert!(ran.err.contains("line 7"), "{}", ran.err);
}

#[test]
fn a_very_wide_table_keeps_every_column() {
    let table = format!("board{}\n{}", ",a".repeat(400_000), "1100,first\n".repeat(25));
    let ran = Sandbox::new().feed("rank --file - --csv", table);
    let widths: Vec<usize> = ran.out.lines().map(|line| line.split(',').count()).collect();
    assert_eq!(widths, [400_007; 26]);
    assert_eq!(ran.out.matches(",first,").count(), 25);
}

#[test]
fn mutated_input_never_panics() {
    let sandbox = Sandbox::new();
    let random = &mut Random(0);
    let examples = examples();
    let marks: Vec<char> = "0129afhxX_ ,;/|\t\n\r[](){}:\".-+eE×é\u{feff}".chars().collect();
    let mut list = String::new();
    for round in 0..20_000 {
        let mut text: Vec<char> = examples[random.below(examples.len())].0.chars().collect();
        for _ in 0..=random.below(4) {
            let at = random.below(text.len() + 1);
            let end = text.len().min(at + [0, 1, 5, 99][random.below(4)]);
            text.splice(at..end, (0..random.below(3)).map(|_| marks[random.below(marks.len())]));
        }
        let text = String::from_iter(text);
        let mut reader = BoardReader::default();
        reader.size = ["4x4", "3x3", "", ""][random.below(4)].parse().ok();
        assert!(
            reader.read(&text).ok().is_none_or(|board| reader.size.is_none_or(|size| size == board.size())),
            "{text}"
        );
        list.extend((round < 8000).then_some(text + "\n"));
    }
    assert_eq!(sandbox.feed("rank --file - --json", &list).code, 2);
    assert_eq!(sandbox.feed("rank --file - --json", format!("a,board\n{list}")).code, 2);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn written_boards_read_back(rows in 2..=4usize, columns in 2..=4usize, exponents in prop::array::uniform16(0..=17u8)) {
        let board = Board::new(Size::new(rows, columns).unwrap(), &exponents[..rows * columns]).unwrap();
        let tiles: Vec<Vec<u32>> = board.exponents().chunks(columns).map(|row| row.iter().map(|&exponent| (1 << exponent) & !1).collect()).collect();
        let joined = |cell: &str, row: &str| tiles.iter().map(|tiles| tiles.iter().map(u32::to_string).collect::<Vec<_>>().join(cell)).collect::<Vec<_>>().join(row);
        for text in [format!("{tiles:?}"), joined(" ", " / "), joined(",", "\n"), joined("\t", "\r\n"), joined(",", ";"), joined(";", "\n"), joined(" ", "|")] {
            prop_assert_eq!(text.parse::<Board>().ok(), Some(board), "{}", text);
        }
        let mut reader = BoardReader::default();
        reader.size = Some(board.size());
        prop_assert_eq!(reader.read(&board.to_string().to_uppercase()).ok(), Some(board));
    }
}
