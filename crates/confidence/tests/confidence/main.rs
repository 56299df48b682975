#![allow(clippy::unwrap_used)]

mod calibration;
mod claims;
