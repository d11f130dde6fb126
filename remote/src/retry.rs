//! When a failed request is repeated, and after how long.

use std::time::Duration;

use prost::Message;
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::options::Options;

const FIRST_BACKOFF: Duration = Duration::from_millis(250);

/// The attempts and the waiting time that one request has left.
pub struct Retries {
    used: u8,
    allowed: u8,
    /// Bounds the delays that the server asks for, which use up no attempt.
    remaining_delay: Duration,
}

impl Retries {
    pub fn new(options: &Options) -> Self {
        Self {
            used: 0,
            allowed: options.retries,
            remaining_delay: options.job_timeout,
        }
    }

    /// Waits before another attempt, or returns false if `status` is final. The delay in a
    /// `RetryInfo` detail is respected whatever the code.
    pub async fn wait_after(&mut self, status: &Status) -> bool {
        let requested = status.get_details_retry_info();
        let Some(delay) = requested.and_then(|info| info.retry_delay) else {
            return is_transient(status) && self.back_off().await;
        };
        let delay = delay.max(FIRST_BACKOFF);
        let Some(remaining_delay) = self.remaining_delay.checked_sub(delay) else {
            return false;
        };
        self.remaining_delay = remaining_delay;
        tokio::time::sleep(delay).await;
        true
    }

    /// Uses up an attempt and waits, or returns false if none is left.
    pub async fn back_off(&mut self) -> bool {
        if self.used == self.allowed {
            return false;
        }
        tokio::time::sleep(FIRST_BACKOFF * (1 << self.used.min(4))).await;
        self.used += 1;
        true
    }
}

/// tonic reports a broken connection as `Unknown`, `Internal` or `Cancelled`.
pub fn is_transient(status: &Status) -> bool {
    use Code::*;
    matches!(
        status.code(),
        Unavailable
            | DeadlineExceeded
            | ResourceExhausted
            | Aborted
            | Internal
            | Unknown
            | Cancelled
            | DataLoss
    )
}

/// Converts a status that is carried inside a message, with its details.
pub fn check(status: Option<bazel_remote_apis::google::rpc::Status>) -> Result<(), Status> {
    match status {
        Some(status) if status.code != 0 => {
            let details = status.encode_to_vec().into();
            Err(Status::with_details(
                status.code.into(),
                status.message,
                details,
            ))
        }
        _ => Ok(()),
    }
}
