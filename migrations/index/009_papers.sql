-- What each mail says about bookings and purchases, as JSON. What stands is worked out when it is asked for.
CREATE TABLE bookings (
    doc INTEGER NOT NULL,
    place INTEGER NOT NULL,
    number TEXT, -- only its letters and digits. With uid, it finds the mails that change a booking
    uid TEXT,
    last_day TEXT,
    booking TEXT NOT NULL,
    PRIMARY KEY (doc, place)
) STRICT;
CREATE INDEX bookings_keys ON bookings (last_day, number, uid);

CREATE TABLE purchases (
    doc INTEGER NOT NULL,
    place INTEGER NOT NULL,
    day TEXT NOT NULL, -- its own, or the mail's in UTC
    purchase TEXT NOT NULL,
    PRIMARY KEY (doc, place)
) STRICT;
CREATE INDEX purchases_day ON purchases (day);

-- New mail that may hold a booking or an amount which code could not read.
CREATE TABLE paper_queue (
    doc INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    tried_at INTEGER NOT NULL DEFAULT 0,
    tries INTEGER NOT NULL DEFAULT 0,
    is_done INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The markup of the mail that is here already was not kept, so the likely ones are fetched again.
INSERT OR IGNORE INTO attachment_queue (doc)
SELECT doc FROM mails JOIN items USING (doc)
WHERE class IN (1, 2)
    OR details LIKE '%.ics"%'
    OR doc IN (
        SELECT rowid FROM search WHERE search MATCH
        'title: (book OR reserv* OR ticket OR confirm* OR flight OR trip OR itinerary OR cancel* OR order OR invoice
            OR receipt OR registration OR buchung* OR flug* OR stornier* OR rechnung OR billet OR facture OR factura)'
    ) AND details NOT LIKE '%"origin":"list"%'
    OR class IS NOT 4 AND doc IN (
        SELECT rowid FROM search WHERE search MATCH
        'body: (reservation OR reservierung* OR reserva OR buchung* OR "booking reference" OR "booking number"
            OR "confirmation number" OR "your ticket" OR "your booking" OR "order total")'
    );
