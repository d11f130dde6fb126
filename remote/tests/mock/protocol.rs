//! The optional parts of the Remote Execution API: error details, timeouts and separate endpoints.

use std::time::{Duration, Instant};

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::farm::Farm;
use crate::link::{Link, large};

#[test]
fn a_requested_retry_delay_is_respected_and_uses_no_attempt() {
    let farm = Farm::start();
    let delay = Duration::from_millis(400);
    let details = ErrorDetails::with_retry_info(Some(delay));
    let busy = Code::ResourceExhausted;
    farm.state().failures = vec![("batch write", busy), ("execute", busy)];
    farm.state().failure_details = details.clone();
    farm.state().execution_failures = vec![Status::with_error_details(busy, "busy", details)];
    let start = Instant::now();
    assert_eq!(
        Link::new(&farm.address, &["a"]).succeed(&["--retries=0"]),
        (1, 0)
    );
    assert!(start.elapsed() >= 3 * delay);
}

#[test]
fn requested_retry_delays_end_at_the_job_timeout() {
    let farm = Farm::start();
    farm.state().failures = vec![("look up", Code::ResourceExhausted); 100];
    farm.state().failure_details = ErrorDetails::with_retry_info(Some(Duration::from_millis(400)));
    Link::new(&farm.address, &["a"]).fail(&["--job-timeout=1"], "the server is busy");
    assert_eq!(farm.calls("look up"), 3);
}

#[test]
fn a_failed_precondition_uploads_only_the_missing_blobs() {
    let farm = Farm::start();
    let link = Link::new(&farm.address, &[&large()]);
    link.succeed(&[]);
    let count_uploads = || (farm.calls("batch write"), farm.calls("stream write"));
    let (batch_count, stream_count) = count_uploads();
    let command = farm.state().actions[0].command_digest.clone().unwrap();
    let subject = format!("blobs/{}/{}", command.hash, command.size_bytes);
    let create_details =
        |kind| ErrorDetails::with_precondition_failure_violation(kind, &subject, "");

    for details in [
        ErrorDetails::new(),
        create_details("NO_WORKER"),
        create_details("MISSING"),
    ] {
        assert_eq!(count_uploads(), (batch_count, stream_count));
        let status = Status::with_error_details(Code::FailedPrecondition, "not ready", details);
        farm.state().execution_failures = vec![status];
        farm.state().results.clear();
        assert_eq!(link.succeed(&[]), (1, 0));
    }
    assert_eq!(count_uploads(), (batch_count + 1, stream_count));
}

#[test]
fn the_action_has_a_timeout_unless_it_is_zero() {
    let farm = Farm::start();
    let link = Link::new(&farm.address, &["a"]);
    for options in [&[][..], &["--action-timeout=7"], &["--action-timeout=0"]] {
        assert_eq!(link.succeed(options), (1, 0));
    }
    let state = farm.state();
    let timeouts = state
        .actions
        .iter()
        .map(|action| Some(action.timeout?.seconds));
    assert_eq!(Vec::from_iter(timeouts), [Some(1200), Some(7), None]);
}

#[test]
fn an_execution_only_endpoint_works_with_a_cache_address() {
    let storage = Farm::start();
    let execution = storage.start_execution_endpoint();
    let link = Link::new(&execution.address, &["a", &large()]);
    link.fail(
        &[],
        "offers no storage: name the server that does with --cache-address",
    );
    let option = format!("--cache-address={}", storage.address);
    assert_eq!(
        [link.succeed(&[&option]), link.succeed(&[&option])],
        [(2, 0), (0, 2)]
    );
}
