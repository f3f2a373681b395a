//! Data in, expectation out: the cases are the files in `tests/cases`.

mod cases;
mod headers;
mod hostile;
mod masking;
mod obligations;
mod own_text;
mod reading;
