//! The server's address and TLS settings, checked.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity, Uri};

use crate::options::Options;

pub fn endpoint(address: &str, options: &Options) -> Result<Endpoint> {
    // These messages leave the address out, since a wrong one may hold a password.
    const FORM: &str = "the address must be grpc://HOST:PORT, or grpcs://HOST:PORT for TLS";
    ensure!(
        !address.contains('@'),
        "{FORM}; pass credentials with --header-file"
    );
    let uri: Uri = address.parse().ok().context(FORM)?;
    let authority = uri.authority().context(FORM)?;
    ensure!(
        address
            .trim_end_matches('/')
            .ends_with(&format!("://{authority}")),
        FORM
    );
    // A port that does not parse would silently become the scheme's default.
    ensure!(
        authority.port().is_some() || authority.as_str() == authority.host(),
        FORM
    );
    let endpoint = match uri.scheme_str() {
        Some("grpcs") => Endpoint::from_shared(format!("https://{authority}"))?
            .tls_config(tls(options)?)
            .context("cannot set up TLS: check --tls-ca, --tls-cert and --tls-key")?,
        Some("grpc") => {
            ensure!(
                options.tls_ca.is_none() && options.tls_cert.is_none(),
                "the TLS options need a grpcs:// address"
            );
            Endpoint::from_shared(format!("http://{authority}"))?
        }
        _ => bail!(FORM),
    };
    Ok(endpoint
        .connect_timeout(options.timeout)
        .tcp_keepalive(Some(Duration::from_secs(60))))
}

fn tls(options: &Options) -> Result<ClientTlsConfig> {
    let read = |path: &Path| {
        std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
    };
    let config = match &options.tls_ca {
        Some(path) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(path)?)),
        None => ClientTlsConfig::new().with_native_roots(),
    };
    Ok(
        match options.tls_cert.as_ref().zip(options.tls_key.as_ref()) {
            Some((certificate, key)) => {
                config.identity(Identity::from_pem(read(certificate)?, read(key)?))
            }
            None => config,
        },
    )
}
