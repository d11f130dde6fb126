//! Request headers. Every value is treated as a secret.

use std::env::VarError;

use anyhow::{Context, Result, bail};
use tonic::metadata::{AsciiMetadataKey, AsciiMetadataValue, MetadataMap};

use crate::options::Options;

const VARIABLE: &str = "INGOT_REMOTE_HEADERS";

/// Hiding anything shorter would garble messages and protect nothing.
const SHORTEST_SECRET: usize = 4;

/// The user's headers. It has no `Debug`, so that it cannot be printed by accident.
#[derive(Default)]
pub struct Headers {
    pub metadata: MetadataMap,
    secrets: Vec<String>,
}

impl Headers {
    /// Gathers the headers of the command line, the header files and the environment.
    pub fn collect(options: &Options) -> Result<Self> {
        let mut headers = Self::default();
        for header in &options.header {
            headers.add(header).context("--header")?;
        }
        for path in &options.header_file {
            let source = || format!("header file {}", path.display());
            let text = std::fs::read_to_string(path).with_context(source)?;
            headers.add_lines(&text).with_context(source)?;
        }
        match std::env::var(VARIABLE) {
            Ok(text) => headers.add_lines(&text).context(VARIABLE)?,
            Err(VarError::NotPresent) => {}
            Err(VarError::NotUnicode(_)) => bail!("{VARIABLE} must be ASCII text"),
        }
        Ok(headers)
    }

    fn add_lines(&mut self, text: &str) -> Result<()> {
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if !line.is_empty() && !line.starts_with('#') {
                self.add(line).with_context(|| format!("line {number}"))?;
            }
        }
        Ok(())
    }

    fn add(&mut self, header: &str) -> Result<()> {
        let (name, value) = header.split_once(['=', ':']).unwrap_or_default();
        let value = value.trim();
        let (Ok(name), Ok(mut encoded), true) = (
            name.trim().parse::<AsciiMetadataKey>(),
            value.parse::<AsciiMetadataValue>(),
            value.is_ascii() && !value.is_empty(),
        ) else {
            bail!("not a valid header: write NAME=VALUE in printable ASCII");
        };
        encoded.set_sensitive(true);
        self.metadata.append(name, encoded);

        // A server may quote the token of `Bearer TOKEN` alone.
        let parts = value.split_whitespace().skip(1).chain([value]);
        let secrets = parts.filter(|part| part.len() >= SHORTEST_SECRET);
        self.secrets.extend(secrets.map(str::to_owned));
        // A secret that holds another must go first, or its remainder would show.
        self.secrets
            .sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Ok(())
    }

    /// Returns `text` without any header's value.
    pub fn redact(&self, text: &str) -> String {
        let hide = |text: String, secret: &String| text.replace(secret, "<hidden>");
        self.secrets.iter().fold(text.to_owned(), hide)
    }
}
