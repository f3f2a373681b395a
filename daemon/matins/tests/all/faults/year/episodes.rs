//! Short lives with one rare mishap each, which a few seeds cannot be relied on to have.

use jiff::SignedDuration;
use matins_domain::days;

use super::laptop::Laptop;
use super::plan::{Fault, Happening, Plan, Service};

/// Each happening is so many minutes after 06:00 of the first day.
fn live_through(happenings: impl IntoIterator<Item = (i64, Happening)>) -> Laptop {
    let plan = Plan::of(0);
    let mut laptop = Laptop::new(0, &plan);
    for (minutes, happening) in happenings {
        laptop.wait_until(plan.start + SignedDuration::from_mins(minutes));
        laptop.undergo(happening);
    }
    laptop
}

fn channels(minutes: i64, fault: Option<Fault>) -> [(i64, Happening); 2] {
    [Service::Phone, Service::Spare].map(|it| (minutes, Happening::Fault(it, fault)))
}

#[test]
fn a_lid_that_is_shut_while_the_brief_is_prepared_causes_no_second_one() {
    use Happening::{Open, Shut};
    let laptop = live_through([(80, Open), (89, Shut), (1440 + 200, Open), (1440 + 230, Shut)]);
    assert_eq!(laptop.world.state().witness.tally.briefs, 1);
}

#[test]
fn a_clock_that_was_a_year_ahead_holds_up_neither_reminders_nor_briefs_nor_the_model() {
    use Happening::{Clock, Dictate, Open, Shut};
    let mut happenings = vec![(200, Open)];
    happenings.extend(channels(209, Some(Fault::Limited)));
    happenings.push((210, Clock(days(365))));
    // They use up that day's budget.
    happenings.extend(std::iter::repeat_n((216, Dictate), 12));
    happenings.extend(channels(217, None));
    happenings.extend([
        (217, Clock(SignedDuration::ZERO)),
        (218, Shut),
        (1440 + 200, Open),
        (1440 + 230, Shut),
    ]);
    let mut laptop = live_through(happenings);
    let calls = laptop.world.state().witness.tally.model_calls;
    laptop.undergo(Dictate);
    assert!(laptop.world.state().witness.tally.model_calls > calls);
}

#[test]
fn reminders_that_a_clock_ahead_made_due_but_could_not_send_each_come_at_their_time() {
    use Happening::{Clock, Open, Remind, Shut};
    for fault in [Fault::Down, Fault::Rubbish] {
        let mut happenings = vec![(200, Open)];
        happenings.extend([40, 70, 100].map(|delay| (200, Remind(SignedDuration::from_mins(delay)))));
        happenings.extend(channels(209, Some(fault)));
        happenings.extend([(210, Clock(days(3))), (220, Clock(SignedDuration::ZERO))]);
        happenings.extend(channels(220, None));
        // The witness fails a reminder that comes early, or not in time.
        happenings.push((330, Shut));
        let laptop = live_through(happenings);
        assert_eq!(laptop.world.state().witness.awaited_reminders(), 0, "{fault:?}");
    }
}

#[test]
fn a_clock_that_comes_back_in_two_steps_holds_up_no_daily_reminder() {
    use Happening::{Clock, Open, Shut};
    // On its second stop the clock shows 06:20, before the day's reminder.
    let stops = [(10, days(365)), (20, days(10)), (30, SignedDuration::ZERO)];
    let mut happenings = vec![(1, Open)];
    happenings.extend(stops.map(|(minutes, error)| (minutes, Clock(error))));
    happenings.extend([(40, Shut), (1440 + 200, Open), (1440 + 230, Shut)]);
    let laptop = live_through(happenings);
    let today = laptop.world.clock.moment().today();
    assert!(laptop.world.state().witness.has_daily_reminder_on(today));
}

#[test]
fn a_job_that_cannot_be_recorded_is_tried_once_a_minute() {
    let mut laptop = live_through([]);
    let records = rusqlite::Connection::open(laptop.home.root().join("matins.db")).unwrap();
    let refusal =
        "CREATE TRIGGER refusal BEFORE INSERT ON jobs BEGIN SELECT raise(ABORT, 'disk is full'); END";
    records.execute_batch(refusal).unwrap();
    laptop.daemon().serve_during(async { tokio::time::sleep(std::time::Duration::from_mins(10)).await });
    let tries = super::log::take().matches("cannot keep the schedule").count();
    assert!((10..20).contains(&tries), "{tries}");
}

#[test]
fn what_was_sent_under_a_clock_that_was_ahead_uses_up_no_other_days_notices() {
    use Happening::{Clock, Mails, Open};
    let left = |laptop: &mut Laptop| laptop.daemon().dispatcher.app.scene().unwrap().interruptions_left();
    let outage = Happening::Fault(Service::Mail, Some(Fault::SignedOut));
    let mut laptop = live_through([(200, Clock(days(365))), (200, Open), (201, outage), (220, Mails(0))]);
    assert_eq!(left(&mut laptop), Ok(4));
    laptop.world.clock.set_error(SignedDuration::ZERO);
    assert_eq!(left(&mut laptop), Ok(5));
}
