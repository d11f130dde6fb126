//! Messages for the user.

use std::io::Write;

use crate::headers::Headers;

/// The one way out for text, because a server may echo a secret in anything that it sends.
pub fn report(message: &str, headers: &Headers) {
    let message = headers.redact(message.trim_end());
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(std::io::stderr(), "ingot-remote: {message}");
}
