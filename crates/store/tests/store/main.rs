//! The store through its public API, on SQLite and, with `INGRAIN_TEST_POSTGRES`, on PostgreSQL.
#![allow(clippy::unwrap_used)]

mod approvals;
mod backup;
mod copies;
mod files;
mod fixture;
mod forget;
mod history;
mod jobs;
mod journal;
mod opening;
mod random_histories;
mod whole;
mod writes;
