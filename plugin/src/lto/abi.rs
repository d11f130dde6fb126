//! The types and constants of `c-headers/ingot-lto.h`, under its names.
#![allow(non_camel_case_types, non_snake_case)]

use std::ffi::{c_char, c_uint, c_void};

pub const LTO_API_VERSION: c_uint = 30;

pub type lto_symbol_attributes = c_uint;
pub const LTO_SYMBOL_ALIGNMENT_MASK: c_uint = 0x1F;
pub const LTO_SYMBOL_PERMISSIONS_RODATA: c_uint = 0x80;
pub const LTO_SYMBOL_PERMISSIONS_CODE: c_uint = 0xA0;
pub const LTO_SYMBOL_PERMISSIONS_DATA: c_uint = 0xC0;
pub const LTO_SYMBOL_DEFINITION_REGULAR: c_uint = 0x100;
pub const LTO_SYMBOL_DEFINITION_TENTATIVE: c_uint = 0x200;
pub const LTO_SYMBOL_DEFINITION_WEAK: c_uint = 0x300;
pub const LTO_SYMBOL_DEFINITION_UNDEFINED: c_uint = 0x400;
pub const LTO_SYMBOL_DEFINITION_WEAKUNDEF: c_uint = 0x500;
pub const LTO_SYMBOL_SCOPE_INTERNAL: c_uint = 0x800;
pub const LTO_SYMBOL_SCOPE_HIDDEN: c_uint = 0x1000;
pub const LTO_SYMBOL_SCOPE_DEFAULT: c_uint = 0x1800;
pub const LTO_SYMBOL_SCOPE_PROTECTED: c_uint = 0x2000;
pub const LTO_SYMBOL_SCOPE_DEFAULT_CAN_BE_HIDDEN: c_uint = 0x2800;
pub const LTO_SYMBOL_COMDAT: c_uint = 0x4000;
pub const LTO_SYMBOL_ALIAS: c_uint = 0x8000;

pub type lto_debug_model = c_uint;

pub type lto_codegen_model = c_uint;
pub const LTO_CODEGEN_PIC_MODEL_STATIC: c_uint = 0;
pub const LTO_CODEGEN_PIC_MODEL_DYNAMIC: c_uint = 1;
pub const LTO_CODEGEN_PIC_MODEL_DYNAMIC_NO_PIC: c_uint = 2;
pub const LTO_CODEGEN_PIC_MODEL_DEFAULT: c_uint = 3;

pub type lto_codegen_diagnostic_severity_t = c_uint;
pub const LTO_DS_ERROR: c_uint = 0;
pub const LTO_DS_WARNING: c_uint = 1;
pub const LTO_DS_REMARK: c_uint = 3;

/// Apple's linker throws a C++ exception from its handler.
pub type lto_diagnostic_handler_t =
    unsafe extern "C-unwind" fn(lto_codegen_diagnostic_severity_t, *const c_char, *mut c_void);

#[repr(C)]
pub struct LTOObjectBuffer {
    pub Buffer: *const u8,
    pub Size: usize,
}
