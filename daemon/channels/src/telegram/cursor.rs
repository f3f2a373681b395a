//! How far a bot's updates have been read.

use jiff::{SignedDuration, Timestamp};

/// Telegram keeps an update for a day, and may restart its ids after a week without any. In between,
/// an offset has nothing left to acknowledge; after that, it could swallow new messages.
const LIFE: SignedDuration = SignedDuration::from_hours(72);

/// `bot` is [`super::api::Bot::identity`], since every bot and server counts for itself.
pub fn write(bot: &str, offset: i64, now: Timestamp) -> String {
    format!("{bot} {offset} {}", now.as_second())
}

/// `None` reads from the oldest update that Telegram still has.
pub fn offset(cursor: &str, bot: &str, now: Timestamp) -> Option<i64> {
    let (offset, written) = cursor.strip_prefix(bot)?.strip_prefix(' ')?.split_once(' ')?;
    let age = now.duration_since(Timestamp::from_second(written.parse().ok()?).ok()?);
    offset.parse().ok().filter(|_| age.abs() < LIFE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_holds_for_its_own_bot_and_for_less_than_a_week() {
        let day = |days: i64| Timestamp::from_second(1_800_000_000 + days * 86_400).unwrap();
        let cursor = write("1@a:80", 42, day(0));
        assert_eq!(offset(&cursor, "1@a:80", day(1)), Some(42));
        for (bot, days) in [("2@a:80", 0), ("1@a:8", 0), ("1@a:80", 7), ("1@a:80", -7)] {
            assert_eq!(offset(&cursor, bot, day(days)), None, "{bot} {days}");
        }
        assert_eq!(offset("nonsense", "1@a:80", day(0)), None);
    }
}
