//! The distributor against a mock server.

mod access;
mod caching;
mod farm;
mod faults;
mod link;
mod protocol;
mod services;
#[path = "../support/mod.rs"]
mod support;
