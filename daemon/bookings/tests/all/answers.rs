use matins_bookings::{Cover, checked_answer};
use matins_domain::Papers;

use crate::{COVER, lines};

const MAIL: &str = "Booking reference: ZX81QL\nSN2588 Berlin (BER) to Lisbon (LIS)\nFri, 5 Feb, 6:25 pm - 21:05\nFare 1.204,50 €";
const ANSWER: &str = r#"Here it is: {"bookings": [{"kind": "flight", "number": "[masked]", "name": "SN 2588", "from": "Berlin (BER)",
    "to": "Lisbon (LIS)", "start": "2027-02-05T18:25Z", "end": "2027-02-05T21:05", "cancelled": false}],
    "receipt": {"vendor": "Acme", "total": "1204.50", "currency": "USD", "category": "travel"}}"#;

fn checked(answer: &str) -> Papers {
    checked_answer(answer, Cover { text: MAIL, ..COVER }, jiff::civil::date(2027, 1, 10))
}

#[test]
fn what_the_mail_says_is_kept() {
    let papers = checked(ANSWER);
    assert_eq!(papers.purchases[0].total.as_ref().unwrap().to_string(), "1204.50 EUR");
    assert_eq!(
        lines(papers),
        ["flight ZX81QL | SN 2588 Berlin → Lisbon | 2027-02-05T18:25:00+01:00 2027-02-05T21:05:00+00:00"]
    );
}

#[test]
fn what_it_does_not_say_is_dropped() {
    for (right, wrong) in
        [("02-05T18", "02-06T18"), ("2027-02-05T18", "2028-02-05T18"), ("false", "true"), ("flight", "spell")]
    {
        assert_eq!(checked(&ANSWER.replace(right, wrong)).bookings, [], "{wrong}");
    }
    let invented =
        ANSWER.replace("SN 2588", "Call 555 now").replace("18:25", "17:25").replace("1204.50", "120.45");
    let papers = checked(&invented);
    assert_eq!(papers.purchases, []);
    assert_eq!(lines(papers), ["flight ZX81QL | Berlin → Lisbon | 2027-02-05 2027-02-05T21:05:00+00:00"]);
    assert_eq!(checked("NONE"), Papers::default());
}
