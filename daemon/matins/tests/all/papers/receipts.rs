use std::fs;

use matins_testkit::attachments::pdf_saying;

use super::*;

#[test]
fn receipts_are_summed_filed_by_month_and_exported_as_text() {
    let (invoice, bill) = (pdf_saying("Lamp"), pdf_saying("Total due: EUR 0.20"));
    let attached = multipart("It is attached.", &[part("bill.pdf", "application/pdf", &bill)]);
    let desk = Desk::with_mail(&[
        order("=SUM(A1) ../Lamps", "1234.10", &invoice),
        letter("City Energy <billing@energy.example>", "Your invoice", "")
            .header(&attached)
            .at("2026-04-02T12:00:00Z"),
    ]);
    let receipts = desk.json(&["receipts"]);
    assert_eq!(column(&receipts, "amount"), ["0.20", "1234.10"]);
    assert_eq!(column(&receipts, "category"), ["utilities", "shopping"]);
    assert_has(&desk.ok(&["receipts"]), &["In all: 1234.30 EUR"]);
    assert_lacks(&say(&desk, "/receipts 2026-04"), &["Lamps"]);
    let filed = |name: &str| fs::read(desk.path().join("receipts").join(name)).unwrap();
    assert_eq!(filed("2026-03/2026-03-14 SUM A1 Lamps 1234.10 EUR.pdf"), invoice);
    assert_eq!(filed("2026-04/2026-04-02 City Energy 0.20 EUR.pdf"), bill);
    assert_has(
        &desk.ok(&["receipts", "2026-03", "--csv"]),
        &["date,vendor,amount,", "\n2026-03-14,\"'=SUM(A1) ../Lamps\",1234.10,EUR,shopping,\"'007\","],
    );

    for ending in ["", "-wal", "-shm"] {
        let _ = fs::remove_file(desk.path().join(format!("index.db{ending}")));
    }
    desk.ok(&["sync"]);
    assert_eq!(desk.json(&["receipts"]), receipts);
    assert_eq!(fs::read_dir(desk.path().join("receipts/2026-03")).unwrap().count(), 1);
}

#[test]
fn a_damaged_pdf_is_filed_all_the_same_and_its_mail_names_the_cause() {
    let desk = Desk::with_mail(&[order("Lamps", "5", b"%PDF-1.4 cut")]);
    let receipt = &desk.json(&["receipts"])[0];
    let file = desk.path().join("receipts").join(receipt["files"][0].as_str().unwrap());
    assert_eq!(fs::read(file).unwrap(), b"%PDF-1.4 cut");
    assert_has(&desk.ok(&["show", receipt["sources"][0].as_str().unwrap()]), &["is damaged"]);
}

#[test]
fn a_folder_that_cannot_be_written_is_named_and_the_pdf_is_filed_later() {
    let desk = Desk::with_mail(&[]);
    fs::write(desk.path().join("receipts"), "in the way").unwrap();
    desk.deliver(&order("Lamps", "5", &pdf_saying("Lamp")));
    let finished = desk.run(&["sync"]);
    assert_has(&(finished.stdout + &finished.stderr), &["cannot file a receipt in"]);
    fs::remove_file(desk.path().join("receipts")).unwrap();
    desk.ok(&["sync"]);
    assert_eq!(desk.json(&["receipts"])[0]["files"], json!(["2026-03/2026-03-14 Lamps 5.00 EUR.pdf"]));
}
