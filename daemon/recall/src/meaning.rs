//! Keeps an item's vectors at a byte a number, and compares them with a question's.
//!
//! For each passage there is its offset and its scale, in four bytes each, and then its numbers.

const HEAD: usize = 8;
/// The share of an item's second-best passage, so that one stray sentence does not carry it.
const RUNNER_UP: f32 = 0.33;

/// A direction, to which the cosine is `scale` times a sum of whole numbers.
pub struct Direction {
    scale: f32,
    numbers: Vec<i8>,
}

/// How near an item is to a question.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Nearness {
    pub score: f32,
    /// Of its nearest passage.
    pub offset: usize,
}

impl Direction {
    pub fn of(vector: &[f32]) -> Self {
        let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, number| largest.max(number.abs()));
        let numbers: Vec<i8> = vector.iter().map(|number| (number / largest * 127.0).round() as i8).collect();
        let squares: f32 = numbers.iter().map(|number| f32::from(*number).powi(2)).sum();
        Self { scale: squares.max(1.0).sqrt().recip(), numbers }
    }

    /// Adds it to an item's bytes, as that of the passage at `offset`.
    pub fn pack(&self, offset: usize, packed: &mut Vec<u8>) {
        packed.extend((offset as u32).to_le_bytes().into_iter().chain(self.scale.to_le_bytes()));
        packed.extend(self.numbers.iter().map(|number| number.cast_unsigned()));
    }

    /// `None` for an item without passages.
    pub fn nearness(&self, packed: &[u8]) -> Option<Nearness> {
        let (mut best, mut second) = (None::<Nearness>, None::<f32>);
        for passage in packed.chunks_exact(HEAD + self.numbers.len()) {
            let (offset, rest) = passage.split_first_chunk()?;
            let (scale, numbers) = rest.split_first_chunk()?;
            let product = |(one, other): (&u8, &i8)| i32::from(one.cast_signed()) * i32::from(*other);
            let sum: i32 = numbers.iter().zip(&self.numbers).map(product).sum();
            let score = sum as f32 * self.scale * f32::from_le_bytes(*scale);
            if best.is_none_or(|best| score > best.score) {
                second = best.map(|best| best.score);
                best = Some(Nearness { score, offset: u32::from_le_bytes(*offset) as usize });
            } else if second.is_none_or(|second| score > second) {
                second = Some(score);
            }
        }
        let best = best?;
        Some(Nearness { score: best.score - RUNNER_UP * (best.score - second.unwrap_or(best.score)), ..best })
    }
}

/// Turns cosines, whose range is each model's own, into standard deviations from their mean.
pub fn standardise<Key>(all: &mut [(Key, Nearness)]) {
    let count = all.len() as f32;
    let mean = all.iter().map(|(_, near)| near.score).sum::<f32>() / count;
    let spread = (all.iter().map(|(_, near)| (near.score - mean).powi(2)).sum::<f32>() / count).sqrt();
    all.iter_mut().for_each(|(_, near)| near.score = (near.score - mean) / spread.max(1e-4));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_passage_is_named_and_the_next_has_a_share() {
        let mut packed = Vec::new();
        for (offset, vector) in [(0, [-1.0, 0.0]), (70, [3.0, 4.0]), (90, [0.0, 0.2])] {
            Direction::of(&vector).pack(offset, &mut packed);
        }
        let question = Direction::of(&[0.6, 0.8]);
        let near = question.nearness(&packed).unwrap();
        assert_eq!(near.offset, 70);
        assert!((near.score - (1.0 - RUNNER_UP * 0.2)).abs() < 0.01, "{near:?}");
        assert_eq!(question.nearness(&[]), None);
    }
}
