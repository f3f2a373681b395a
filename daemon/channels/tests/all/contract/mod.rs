//! What every adapter must do. An app's own test file runs it with [`contract!`].

pub mod delivery;
pub mod hearing;

/// Each check, against a far end that `$start` makes anew.
macro_rules! contract {
    (delivers, $integration:expr, $start:expr) => {
        contract!(@each $integration, $start, delivery:
            quoted_text_stays_text markdown_is_shown_in_the_apps_way a_long_message_loses_nothing
            a_rate_limit_is_passed_on_and_nothing_comes_twice files_go_out);
    };
    (talks, $integration:expr, $start:expr) => {
        contract!(delivers, $integration, $start);
        contract!(@each $integration, $start, hearing:
            only_the_owner_in_private_is_heard a_forward_has_no_authority buttons_are_pressed_or_typed
            replies_and_thumbs_name_their_message files_and_voice_come_in typing_is_shown
            a_thumb_is_changed_and_withdrawn a_bare_photo_and_a_forwarded_voice_say_nothing
            a_number_is_not_taken_for_a_pairing_code nothing_is_lost_or_doubled_across_a_cut_and_a_sleep);
    };
    (@each $integration:expr, $start:expr, $group:ident: $($check:ident)+) => {
        $(#[tokio::test]
        async fn $check() {
            crate::contract::$group::$check(&$integration, &$start).await;
        })+
    };
}
pub(crate) use contract;
