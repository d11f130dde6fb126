//! Telling whether a function has changed, and keeping passes away from one that has not.

use std::mem::MaybeUninit;

use inkwell::attributes::Attribute;

use super::glue::check;
use super::{Global, Kind, Result, ffi};

pub type Fingerprint = ffi::IngotFingerprint;

/// The attributes that count as knowledge about a callee.
pub struct CalleeFacts([Vec<u32>; 3]);

impl CalleeFacts {
    /// A distinct pointer is an argument that the caller can tell from all other memory that the
    /// callee uses.
    pub fn new(of_function: &[&str], of_parameter: &[&str], of_distinct_pointer: &[&str]) -> Self {
        let kind = |name: &&str| {
            let kind = Attribute::get_named_enum_kind_id(name);
            assert!(kind != 0, "LLVM has no attribute '{name}'");
            kind
        };
        let lists = [of_function, of_parameter, of_distinct_pointer];
        Self(lists.map(|names| names.iter().map(kind).collect()))
    }
}

impl Global<'_> {
    /// Of a function, whose body is loaded if need be.
    pub fn fingerprint(self, facts: &CalleeFacts) -> Result<Fingerprint> {
        assert!(self.kind() == Kind::Function);
        let [of_function, of_parameter, of_distinct_pointer] =
            facts.0.each_ref().map(|kinds| ffi::IngotAttributeKinds {
                data: kinds.as_ptr(),
                size: kinds.len(),
            });
        let facts = ffi::IngotCalleeFacts {
            of_function,
            of_parameter,
            of_distinct_pointer,
        };
        let mut fingerprint = MaybeUninit::uninit();
        // SAFETY: a live function, and the result is read only if the call has filled it.
        unsafe {
            check(ffi::ingot_function_fingerprint(
                self.raw,
                &facts,
                fingerprint.as_mut_ptr(),
            ))?;
            Ok(fingerprint.assume_init())
        }
    }

    /// Optional passes leave a function alone while it is spared. The mark survives splitting.
    pub fn set_spared(self, spared: bool) {
        assert!(self.kind() == Kind::Function);
        // SAFETY: a live function.
        unsafe { ffi::ingot_function_set_spared(self.raw, spared) }
    }
}
