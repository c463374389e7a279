//! Draws boards in random styles, as programs and people print them.

use crate::support::Random;

fn pick<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    choices[random.below(choices.len())]
}

/// The corners and crossings of the top, inner and bottom rules, the stroke, and the bar.
const BORDERS: [(&str, char, char); 5] = [
    ("+++++++++", '-', '|'),
    ("---------", '-', '|'),
    ("┌┬┐├┼┤└┴┘", '─', '│'),
    ("╔╦╗╠╬╣╚╩╝", '═', '║'),
    ("╭┬╮├┼┤╰┴╯", '─', '│'),
];

/// The style of one text, which all its boards share.
pub struct Style {
    kind: usize,
    border: (&'static str, char, char),
    empty: &'static str,
    padding: usize,
    alignment: usize,
    has_inner_rules: bool,
    is_coloured: bool,
    in_thousands: bool,
    prefix: &'static str,
    has_log: bool,
    line_end: &'static str,
}

impl Style {
    pub fn random(random: &mut Random, rows: usize, columns: usize) -> Self {
        // Only a border shows that a single line, or a single column, is a grid.
        let kind = if rows == 1 || columns == 1 { random.below(2) } else { random.below(11) };
        let may_be_blank = [0, 1, 2, 3, 5].contains(&kind);
        let prefix = pick(random, &["", "", "", "    ", "> ", "> > ", "# ", "// "]);
        Self {
            kind,
            border: pick(random, &BORDERS),
            empty: if may_be_blank && random.below(2) == 0 { "" } else { pick(random, &["0", ".", "_", "·", "-"]) },
            padding: random.below(3),
            alignment: random.below(3),
            has_inner_rules: random.below(2) == 0,
            is_coloured: random.below(5) == 0,
            in_thousands: random.below(5) == 0,
            prefix,
            has_log: random.below(2) == 0,
            line_end: pick(random, &["\n", "\n", "\r\n"]),
        }
    }

    fn cell(&self, exponent: u8, width: usize) -> String {
        let word = match exponent {
            0 => self.empty.into(),
            10.. if self.in_thousands => format!("{}k", 1 << (exponent - 10)),
            _ => (1 << exponent).to_string(),
        };
        let cell = match self.alignment {
            0 => format!("{word:>width$}"),
            1 => format!("{word:^width$}"),
            _ => format!("{word:<width$}"),
        };
        if self.is_coloured { format!("\u{1b}[1;3{}m{cell}\u{1b}[0m", exponent % 8) } else { cell }
    }

    fn grid(&self, exponents: &[u8], columns: usize) -> Vec<String> {
        let width = 6 + self.padding;
        let (corners, stroke, bar) = self.border;
        let corners: Vec<char> = corners.chars().collect();
        let rule = |place: usize| {
            let strokes = vec![stroke.to_string().repeat(width); columns].join(&corners[3 * place + 1].to_string());
            format!("{}{strokes}{}", corners[3 * place], corners[3 * place + 2])
        };
        let joined = |row: &[u8], between: &str| {
            row.iter().map(|&exponent| self.cell(exponent, width)).collect::<Vec<_>>().join(between)
        };
        let barred = |row: &[u8]| format!("{bar}{}{bar}", joined(row, &bar.to_string()));
        let spacer = format!("{bar}{}{bar}", vec![" ".repeat(width); columns].join(&bar.to_string()));

        let mut lines = Vec::new();
        if self.kind == 2 {
            let header = ["a", "b", "c", "d", "e", "f", "g", "h"][..columns].join(" | ");
            lines.extend([
                format!("| {header} |"),
                format!("|{}", ["---|", ":-:|", " --: |"][self.padding].repeat(columns)),
            ]);
        }
        let is_boxed = [0, 1, 4].contains(&self.kind);
        lines.extend(is_boxed.then(|| rule(0)));
        for (number, row) in exponents.chunks(columns).enumerate() {
            let is_ruled = self.kind == 1 || self.kind == 0 && self.has_inner_rules;
            lines.extend((number > 0 && is_ruled).then(|| rule(1)));
            lines.extend(match self.kind {
                0 | 2 | 5 => vec![barred(row)],
                1 if exponents.len() > columns => vec![spacer.clone(), barred(row), spacer.clone()],
                1 => vec![barred(row)],
                3 => vec![format!("[{}]", joined(row, "]["))],
                4 => vec![format!("{bar}{}{bar}", joined(row, " "))],
                6 => vec![joined(row, " | ")],
                7 => vec![joined(row, " ")],
                8 => vec![joined(row, "\t")],
                9 => vec![format!("[{}]", joined(row, ", "))],
                // After a full board, a comma would be one more column of empty cells.
                _ => vec![joined(row, ",") + if self.padding == 2 && exponents.contains(&0) { "," } else { "" }],
            });
        }
        lines.extend(is_boxed.then(|| rule(2)));
        lines
    }

    /// Whether a list with no size must refuse such a board, since each of its lines is a 2x2 board too.
    pub fn is_unclear(&self, rows: usize, columns: usize) -> bool {
        self.kind >= 7 && columns == 4 && rows != 4
    }

    pub fn text(&self, random: &mut Random, boards: &[Vec<u8>], columns: usize) -> String {
        let mut lines = Vec::new();
        for (number, board) in boards.iter().enumerate() {
            let score = 4 * random.below(3000);
            let headings = [
                format!("Move #{number}, score {score}"),
                format!("=== step {number} ==="),
                format!("Score: {score}"),
                format!("[12:0{number}:15] INFO board after move {number}:"),
                format!("Turn {number} (best so far: {score})"),
                format!("得分 {score}"),
            ];
            lines.extend(self.has_log.then(|| headings[random.below(headings.len())].clone()));
            lines.extend(self.grid(board, columns));
            let ending =
                pick(random, &["", "Best move: left", "Game over!", "left", "new tile at (0, 2)", "took 0.25 s"]);
            lines.push(if self.has_log { ending.into() } else { String::new() });
        }
        lines.iter().map(|line| format!("{}{line}{}", self.prefix, self.line_end)).collect()
    }
}

/// Any size of 2 to 16 cells, and 4x4 most often.
pub fn random_size(random: &mut Random) -> (usize, usize) {
    loop {
        let (rows, columns) = if random.below(4) == 0 { (4, 4) } else { (1 + random.below(16), 1 + random.below(16)) };
        if (2..=16).contains(&(rows * columns)) && (rows.min(columns) > 1 || random.below(4) == 0) {
            return (rows, columns);
        }
    }
}

/// It has at least two tiles.
pub fn random_exponents(random: &mut Random, cells: usize) -> Vec<u8> {
    let greatest = pick(random, &[2, 6, 11, 17]);
    let fullness = 1 + random.below(8);
    loop {
        let mut cell = || if random.below(8) < fullness { 1 + random.below(greatest) as u8 } else { 0 };
        let exponents: Vec<u8> = (0..cells).map(|_| cell()).collect();
        if exponents.iter().filter(|&&exponent| exponent > 0).count() >= 2 {
            return exponents;
        }
    }
}
