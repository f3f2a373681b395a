//! Reads pages and searches the web.
