//! Addresses, headers and TLS.

use std::process::Command;

use tonic::Code;
use tonic::transport::{Certificate, Identity, ServerTlsConfig};

use crate::farm::Farm;
use crate::link::{Link, large};
use crate::support::{DISTRIBUTOR, stderr};

#[test]
fn there_is_no_default_address() {
    let output = Command::new(DISTRIBUTOR)
        .env_clear()
        .arg("jobs.json")
        .output()
        .unwrap();
    assert!(!output.status.success());
    assert!(stderr(&output).contains("--address"));
}

#[test]
fn headers_from_every_source_go_with_every_request() {
    let farm = Farm::start();
    let mut link = Link::new(&farm.address, &["a", &large()]);
    link.write("headers", "# The farm's key.\n\nx-file: from file\r\n");
    link.environment = vec![("INGOT_REMOTE_HEADERS", "x-variable=YQ==".into())];
    link.succeed(&["--header=X-Option=a:b", "--header-file=headers"]);
    for (_, headers) in &farm.state().calls {
        let values = ["x-option", "x-file", "x-variable"].map(|name| headers.get(name).unwrap());
        assert_eq!(values, ["a:b", "from file", "YQ=="]);
    }
}

#[test]
fn no_message_shows_a_secret() {
    let farm = Farm::start();
    farm.state().failures = vec![("capabilities", Code::Unauthenticated)];
    let mut link = Link::new(&farm.address, &["a"]);
    link.write("headers", "\nBearer s3cret\n");
    let with_password = farm.address.replace("://", "://user:s3cret@");
    let with_query = format!("{}/?key=s3cret", farm.address);
    for (options, expected) in [
        (
            &["--header=authorization=Bearer s3cret", "--verbose"][..],
            "<hidden>",
        ),
        (&["--header=s3cret"], "write NAME=VALUE"),
        (&["--header=authorization=s3cret\u{1}"], "write NAME=VALUE"),
        (&["--header-file=headers"], "header file headers: line 2"),
        (
            &["--header", "authorization:", "Bearer", "s3cret"],
            "quote values",
        ),
        (&["--haeder=authorization=s3cret"], "--haeder"),
        (
            &["--address", &with_password],
            "pass credentials with --header-file",
        ),
        (&["--address", &with_query], "the address must be"),
    ] {
        let message = link.fail(options, expected);
        assert!(!message.contains("s3cret"), "{message}");
    }
    link.environment = vec![("INGOT_REMOTE_HEADERS", "s3cret".into())];
    assert!(
        !link
            .fail(&[], "INGOT_REMOTE_HEADERS: line 1")
            .contains("s3cret")
    );
}

#[test]
fn tls_checks_both_ends() {
    let [server, client] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let farm = Farm::start_with_tls(
        ServerTlsConfig::new()
            .identity(Identity::from_pem(
                server.cert.pem(),
                server.signing_key.serialize_pem(),
            ))
            .client_ca_root(Certificate::from_pem(client.cert.pem())),
    );
    let mut link = Link::new(&farm.address, &["a"]);
    link.write("server.pem", &server.cert.pem());
    link.write("client.pem", &client.cert.pem());
    link.write("client.key", &client.signing_key.serialize_pem());
    let mutual = |extra| {
        [
            "--tls-cert=client.pem",
            "--tls-key=client.key",
            extra,
            "--retries=0",
        ]
    };

    link.fail(&mutual("--tls-ca=client.pem"), "invalid peer certificate");
    link.fail(
        &["--tls-ca=server.pem", "--retries=0"],
        "cannot reach the server",
    );
    let plain = format!("--address={}", farm.address.replace("grpcs", "grpc"));
    link.fail(&mutual(&plain), "need a grpcs:// address");
    assert!(farm.state().calls.is_empty());

    assert_eq!(link.succeed(&mutual("--tls-ca=server.pem")), (1, 0));
    link.environment = vec![("SSL_CERT_FILE", "server.pem".into())];
    assert_eq!(link.succeed(&mutual("--verbose")), (0, 1));
}
