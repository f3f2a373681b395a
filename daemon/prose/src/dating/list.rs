//! A list of wordings that is asked about each word of each open request.

use std::sync::OnceLock;

/// Entries are parted by one space, and `_` joins the words of one.
pub struct List {
    entries: &'static str,
    /// Each entry under its first word, sorted.
    index: OnceLock<Vec<(Key, &'static str)>>,
}

/// The first bytes of a word, which compare as one number.
type Key = u64;

fn key(word: &str) -> Key {
    word.bytes()
        .take_while(|byte| *byte != b'_')
        .take(size_of::<Key>())
        .fold(0, |key, byte| key << 8 | Key::from(byte))
}

pub const fn list(entries: &'static str) -> List {
    List { entries, index: OnceLock::new() }
}

impl List {
    pub fn has(&self, word: &str) -> bool {
        self.candidates(word).any(|entry| entry == word)
    }

    /// Where the first entry stands among the words, and how many words it has.
    pub fn find(&self, words: &[String]) -> Option<(usize, usize)> {
        (0..words.len()).find_map(|at| {
            let length = |entry: &str| {
                let length = entry.split('_').count();
                entry.split('_').eq(words.get(at..at + length)?).then_some((at, length))
            };
            self.candidates(&words[at]).filter_map(length).min()
        })
    }

    fn candidates(&self, word: &str) -> impl Iterator<Item = &'static str> {
        let index = self.index.get_or_init(|| {
            let mut index: Vec<_> = self.entries.split(' ').map(|entry| (key(entry), entry)).collect();
            index.sort_unstable_by_key(|(key, _)| *key);
            index
        });
        let sought = key(word);
        let from_first = &index[index.partition_point(|(key, _)| *key < sought)..];
        from_first.iter().take_while(move |(key, _)| *key == sought).map(|(_, entry)| *entry)
    }
}
