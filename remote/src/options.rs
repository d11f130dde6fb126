//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use clap::error::{ContextKind, ErrorKind};

use crate::reapi::platform::Property;

/// Runs the backend jobs of a distributed LTO link on a Remote Execution API server.
#[derive(Parser)]
#[command(name = "ingot-remote", version)]
pub struct Options {
    /// The server: grpc://HOST:PORT, or grpcs://HOST:PORT for TLS
    #[arg(long, env = "INGOT_REMOTE_ADDRESS", hide_env_values = true)]
    pub address: String,

    /// The server of the storage and the action cache, if --address offers only execution
    #[arg(long, value_name = "ADDRESS")]
    pub cache_address: Option<String>,

    /// The server's instance name
    #[arg(long, value_name = "NAME", default_value = "")]
    pub instance: String,

    /// A platform property that workers must have (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = property)]
    pub platform: Vec<Property>,

    /// A header for every request (repeatable). Other users can read a command line, so put
    /// secrets in --header-file or in INGOT_REMOTE_HEADERS
    #[arg(long, value_name = "NAME=VALUE")]
    pub header: Vec<String>,

    /// A file of headers, one NAME=VALUE a line (repeatable)
    #[arg(long, value_name = "FILE")]
    pub header_file: Vec<PathBuf>,

    /// PEM certificates to trust instead of the system's
    #[arg(long, value_name = "FILE")]
    pub tls_ca: Option<PathBuf>,

    /// The client's PEM certificate, for mutual TLS
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,

    /// The PEM private key of --tls-cert
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,

    /// Identifies the workers' compiler, instead of examining the local copy
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub compiler_id: Option<String>,

    /// The most jobs in flight
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..=5000))]
    pub jobs: u16,

    /// How long the server may leave a request unanswered
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    pub timeout: Duration,

    /// How long a job may take, including its wait for a worker
    #[arg(long, value_name = "SECONDS", default_value = "3600", value_parser = seconds)]
    pub job_timeout: Duration,

    /// How long a worker may run a job before the server stops it; 0 leaves that to the server
    #[arg(long, value_name = "SECONDS", default_value_t = 1200)]
    pub action_timeout: u32,

    /// How often to repeat a request after a fault that may pass
    #[arg(long, value_name = "N", default_value_t = 3)]
    pub retries: u8,

    /// After success, write the numbers of jobs, cache hits and bytes to this file as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,

    /// Say of each job whether it ran or came from the cache
    #[arg(long)]
    pub verbose: bool,

    /// The job file, which the linker appends
    #[arg(value_name = "JSON")]
    pub manifest: PathBuf,
}

impl Options {
    /// Parses the process's arguments, or exits with a usage message.
    pub fn from_command_line() -> Self {
        Self::try_parse().unwrap_or_else(|mut error| {
            let is_option = error
                .get(ContextKind::InvalidArg)
                .is_some_and(|argument| argument.to_string().starts_with("--"));
            // A stray word may be the tail of an unquoted secret.
            if error.kind() == ErrorKind::UnknownArgument && !is_option {
                error = clap::Error::raw(
                    ErrorKind::UnknownArgument,
                    "unexpected argument: give one job file, and quote values that hold spaces\n",
                );
            }
            error.exit()
        })
    }
}

fn property(text: &str) -> Result<Property, &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok(Property {
            name: name.into(),
            value: value.into(),
        }),
        _ => Err("write NAME=VALUE"),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds| (0.001..=1e6).contains(seconds))
        .map(Duration::from_secs_f64)
        .ok_or("give a number of seconds from 0.001 to 1000000")
}
