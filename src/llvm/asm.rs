//! A module's file-scope asm.

use super::glue::{collect, lend, view};
use super::{Module, ffi};

/// Asm that is assembled for one CPU and set of features. Before LLVM 23 both are empty.
#[derive(Clone, Default)]
pub struct AsmFragment {
    pub text: Vec<u8>,
    pub cpu: Vec<u8>,
    pub features: Vec<u8>,
}

/// The result borrows from `fragments`.
pub(super) fn lend_fragments(fragments: &[AsmFragment]) -> Vec<ffi::IngotAsmFragment> {
    let lend_fragment = |fragment: &AsmFragment| ffi::IngotAsmFragment {
        text: lend(&fragment.text),
        cpu: lend(&fragment.cpu),
        features: lend(&fragment.features),
    };
    fragments.iter().map(lend_fragment).collect()
}

impl Module {
    pub fn get_asm_fragments(&self) -> Vec<AsmFragment> {
        // SAFETY: the sink takes fragments, whose strings are copied at once.
        unsafe {
            let copy = |raw: ffi::IngotAsmFragment| AsmFragment {
                text: view(raw.text).to_vec(),
                cpu: view(raw.cpu).to_vec(),
                features: view(raw.features).to_vec(),
            };
            let fragments = collect(|fragments| ffi::ingot_module_asm(self.raw, fragments));
            fragments.into_iter().map(copy).collect()
        }
    }

    /// LLVM joins adjacent fragments that have the same CPU and features.
    pub fn set_asm_fragments(&self, fragments: &[AsmFragment]) {
        let raw = lend_fragments(fragments);
        // SAFETY: LLVM copies the strings.
        unsafe { ffi::ingot_module_set_asm(self.raw, raw.as_ptr(), raw.len()) }
    }

    /// The text of all fragments.
    pub fn asm(&self) -> Vec<u8> {
        let fragments = self.get_asm_fragments().into_iter();
        fragments.flat_map(|fragment| fragment.text).collect()
    }

    /// Replaces the text of each fragment.
    pub fn edit_asm(&self, edit: impl Fn(&[u8]) -> Vec<u8>) {
        let mut fragments = self.get_asm_fragments();
        for fragment in &mut fragments {
            fragment.text = edit(&fragment.text);
        }
        self.set_asm_fragments(&fragments);
    }
}
