//! What Matins survives.
