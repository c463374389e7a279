use crate::kernel::machine::Isa;
use std::ops::Range;

/// The boards of one task: enough to hide its overhead, and few enough to share out a small layer.
const PIECE_BOARDS: usize = 1024;

/// Up to 64 boards of one layer that differ only in their suffix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub key: u64,
    pub bits: u64,
}

impl Word {
    /// How many of the word's boards come before this bit, if it is set.
    #[inline(always)]
    pub fn index_of(bits: u64, bit: u32) -> Option<usize> {
        (bits >> bit & 1 == 1).then(|| (bits & ((1 << bit) - 1)).count_ones() as usize)
    }
}

/// A run of a layer's words, and the indices of their boards.
#[derive(Clone, Debug)]
pub struct Piece {
    pub words: Range<usize>,
    pub boards: Range<usize>,
}

/// Cuts words into the longest runs that hold at most `limit` boards.
pub fn cut(words: &[Word], limit: usize) -> Vec<Piece> {
    Isa::detect().run(
        #[inline(always)]
        || {
            let (mut pieces, mut first_word, mut first_board, mut boards) = (Vec::new(), 0, 0, 0);
            for (index, word) in words.iter().enumerate() {
                let more = word.bits.count_ones() as usize;
                if boards + more > first_board + limit {
                    pieces.push(Piece { words: first_word..index, boards: first_board..boards });
                    (first_word, first_board) = (index, boards);
                }
                boards += more;
            }
            pieces.extend(
                (!words.is_empty()).then_some(Piece { words: first_word..words.len(), boards: first_board..boards }),
            );
            pieces
        },
    )
}

/// How many of this many tasks a thread takes at once: few enough that no thread is left working alone.
pub fn share(tasks: usize) -> usize {
    (tasks / (32 * rayon::current_num_threads())).clamp(1, 64)
}

/// A set of canonical boards with one tile sum, in ascending order of their packed form.
#[derive(Default)]
pub struct Layer {
    pub sum: u32,
    pub words: Vec<Word>,
    pub pieces: Vec<Piece>,
}

impl Layer {
    pub fn new(sum: u32, words: Vec<Word>) -> Self {
        Self { sum, pieces: cut(&words, PIECE_BOARDS), words }
    }

    pub fn len(&self) -> usize {
        self.pieces.last().map_or(0, |piece| piece.boards.end)
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(self.words.as_slice()) as u64
    }

    /// Pairs each piece with its part of one item a board.
    pub fn split<'a, T>(&'a self, mut items: &'a mut [T]) -> Vec<(&'a Piece, &'a mut [T])> {
        let part = |piece: &'a Piece| (piece, items.split_off_mut(..piece.boards.len()).expect("one item a board"));
        self.pieces.iter().map(part).collect()
    }
}
