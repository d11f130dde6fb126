//! Faults that pass are survived; the others end in an error, with nothing left behind.

use std::net::TcpListener;
use std::process::Command;

use tonic::Code;

use crate::farm::Farm;
use crate::link::{Link, large};
use crate::support::wait_until;

const IMPATIENT: &[&str] = &["--timeout=1", "--retries=0"];

#[test]
fn every_method_is_retried() {
    let farm = Farm::start();
    let methods = [
        "capabilities",
        "look up",
        "find missing",
        "batch write",
        "stream write",
        "execute",
        "batch read",
        "stream read",
    ];
    farm.state().failures = methods.map(|method| (method, Code::Unavailable)).into();
    assert_eq!(
        Link::new(&farm.address, &["a", &large()]).succeed(&[]),
        (2, 0)
    );
    assert_eq!(farm.state().failures, []);
}

#[test]
fn retries_are_limited_and_spent_only_on_faults_that_may_pass() {
    for (code, calls) in [(Code::ResourceExhausted, 2), (Code::InvalidArgument, 1)] {
        for method in ["execute", "batch write"] {
            let farm = Farm::start();
            farm.state().failures = vec![(method, code); 5];
            Link::new(&farm.address, &["a"]).fail(&["--retries=1"], "planned fault");
            assert_eq!(farm.calls(method), calls);
        }
    }
}

#[test]
fn a_cut_stream_is_rejoined_without_running_the_job_again() {
    let farm = Farm::start();
    farm.state().cut_streams = 3;
    Link::new(&farm.address, &["a"]).succeed(&["--retries=1"]);
    assert_eq!((farm.calls("execute"), farm.calls("wait")), (1, 3));
}

#[test]
fn a_forgotten_operation_is_started_again() {
    let farm = Farm::start();
    farm.state().cut_streams = 1;
    farm.state().failures = vec![("wait", Code::NotFound)];
    Link::new(&farm.address, &["a"]).succeed(&[]);
    assert_eq!(farm.calls("execute"), 2);
}

#[test]
fn evicted_inputs_are_uploaded_again() {
    let farm = Farm::start();
    farm.state().evict_inputs = 1;
    assert_eq!(Link::new(&farm.address, &["a"]).succeed(&[]), (1, 0));
    assert_eq!(farm.calls("batch write"), 2);
    farm.state().evict_inputs = 2;
    Link::new(&farm.address, &["b"]).fail(&["--retries=1"], "missing blobs");
}

#[test]
fn evicted_outputs_are_made_again() {
    let farm = Farm::start();
    let link = Link::new(&farm.address, &[&large()]);
    farm.state().evict_outputs = 1;
    assert_eq!(link.succeed(&[]), (1, 0));
    farm.state().blobs.clear();
    assert_eq!(link.succeed(&["--retries=0"]), (1, 0));
}

#[test]
fn corrupt_downloads_are_never_written() {
    for module in ["a", &large()] {
        let farm = Farm::start();
        let link = Link::new(&farm.address, &[module]);
        farm.state().corrupt_reads = 3;
        link.fail(&["--retries=1"], "does not match its digest");
        assert_eq!(link.succeed(&["--retries=1"]), (0, 1));
    }
}

#[test]
fn a_failed_job_shows_its_stderr_and_its_cached_failure_is_not_believed() {
    let farm = Farm::start();
    let link = Link::new(&farm.address, &["finishes first", "bad"]);
    farm.state().poison = Some("bad");
    let message = link.fail(
        &["--jobs=1"],
        "module1.bc: the compiler exited with status 3",
    );
    assert!(message.contains("module1.bc: error: poisoned"), "{message}");
    farm.state().poison = None;
    assert_eq!(link.succeed(&[]), (1, 1));
}

#[test]
fn a_result_without_the_object_is_not_believed() {
    let farm = Farm::start();
    let link = Link::new(&farm.address, &["a"]);
    farm.state().empty_objects = 1;
    link.fail(&[], "the compiler did not write");
    assert_eq!(link.succeed(&[]), (1, 0));
    farm.state()
        .results
        .values_mut()
        .for_each(|result| result.output_files.clear());
    assert_eq!(link.succeed(&[]), (1, 0));
}

#[test]
fn a_server_that_never_speaks_is_an_error() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("grpc://{}", listener.local_addr().unwrap());
    Link::new(&address, &["a"]).fail(IMPATIENT, &format!("at {address}: no answer within 1s"));
}

#[test]
fn a_request_that_hangs_is_an_error() {
    std::thread::scope(|scope| {
        for method in [
            "look up",
            "find missing",
            "batch write",
            "stream write",
            "batch read",
            "stream read",
        ] {
            scope.spawn(move || {
                let farm = Farm::start();
                farm.state().stall = Some(method);
                Link::new(&farm.address, &["a", &large()]).fail(IMPATIENT, "no answer within 1s");
            });
        }
    });
}

#[test]
fn a_server_that_freezes_during_a_job_is_an_error() {
    let farm = Farm::start();
    farm.state().freeze = Some("execute");
    Link::new(&farm.address, &["a"]).fail(IMPATIENT, "no answer within 1s");
}

#[test]
fn a_silent_job_on_a_live_server_gets_the_job_timeout() {
    let farm = Farm::start();
    farm.state().stall = Some("execute");
    Link::new(&farm.address, &["a"]).fail(
        &["--timeout=0.5", "--job-timeout=1.5"],
        "raise --job-timeout",
    );
}

#[test]
fn a_server_that_dies_during_a_job_is_an_error() {
    let farm = Farm::start();
    farm.state().stall = Some("execute");
    Link::new(&farm.address, &["a"]).fail_during(
        &["--retries=1"],
        "check that the server is running",
        |_| {
            wait_until(|| farm.calls("execute") > 0);
            drop(farm);
        },
    );
}

#[test]
fn a_signal_removes_the_objects_already_fetched() {
    let farm = Farm::start();
    Link::new(&farm.address, &["cached"]).succeed(&[]);
    farm.state().stall = Some("execute");
    Link::new(&farm.address, &["cached", "new"]).fail_during(&[], "terminated", |process| {
        wait_until(|| farm.calls("execute") > 1);
        let kill = Command::new("sh")
            .args(["-c", "kill $0", &process.to_string()])
            .status();
        assert!(kill.unwrap().success());
    });
}

#[test]
fn a_server_without_execution_is_refused() {
    let farm = Farm::start();
    farm.state().cache_only = true;
    Link::new(&farm.address, &["a"]).fail(&[], "does not offer remote execution");
}

#[test]
fn a_bad_job_file_is_refused_before_any_request() {
    let farm = Farm::start();
    let link = Link::new(&farm.address, &[]);
    let with_job =
        |job: &str| format!(r#"{{"common": {{"args": ["/bin/true"]}}, "jobs": [{job}]}}"#);
    for (text, expected) in [
        ("{".into(), "job file jobs.json: expected the JSON"),
        (
            r#"{"common": {"args": []}, "jobs": []}"#.into(),
            "must name a compiler",
        ),
        (
            with_job(r#"{"args": [], "inputs": [], "outputs": []}"#),
            "job 1 must have an input",
        ),
        (
            with_job(r#"{"args": [], "inputs": ["gone"], "outputs": ["o"]}"#),
            "cannot read gone",
        ),
        (
            with_job(r#"{"args": [], "inputs": ["."], "outputs": ["o"]}"#),
            "not a regular file",
        ),
    ] {
        link.write("jobs.json", &text);
        link.fail(&[], expected);
    }
    assert!(farm.state().calls.is_empty());
}
