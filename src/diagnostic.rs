//! Messages that a link produces along the way.

use std::any::Any;

use borsh::{BorshDeserialize, BorshSerialize};

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Severity {
    /// The link fails. Callers get these as an [`crate::Error`], never as a diagnostic.
    Error,
    /// The link goes on, but the user should look.
    Warning,
    /// Something that the user asked to hear, such as a remark.
    Note,
}

/// A warning, note or remark.
#[derive(Clone, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// The text, with no prefix and no final newline.
    pub message: String,
}

impl Diagnostic {
    /// A warning with this text.
    pub fn warning(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            message: message.into(),
        }
    }
}

/// Describes a caught panic to the user.
pub fn panic_message(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text
        .or(panic.downcast_ref::<&str>().copied())
        .unwrap_or("no message");
    format!(
        "internal error ({text}); please report it, and try -plugin-opt=exact-pipeline meanwhile"
    )
}
