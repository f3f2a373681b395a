//! Backups, upgrades, the doctor and taking Matins off a machine.
