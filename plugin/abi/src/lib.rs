//! Mirrors of the types and numbers in binutils' `plugin-api.h`, under its names.
#![allow(non_camel_case_types, missing_docs)]

use std::ffi::{c_char, c_int, c_void};

pub type ld_plugin_status = c_int;
pub const LDPS_OK: ld_plugin_status = 0;
pub const LDPS_NO_SYMS: ld_plugin_status = 1;
pub const LDPS_ERR: ld_plugin_status = 3;

pub const LDPO_REL: c_int = 0;
pub const LDPO_EXEC: c_int = 1;
pub const LDPO_DYN: c_int = 2;
pub const LDPO_PIE: c_int = 3;

pub const LDPK_DEF: u8 = 0;
pub const LDPK_WEAKDEF: u8 = 1;
pub const LDPK_UNDEF: u8 = 2;
pub const LDPK_WEAKUNDEF: u8 = 3;
pub const LDPK_COMMON: u8 = 4;

pub const LDPV_DEFAULT: c_int = 0;
pub const LDPV_PROTECTED: c_int = 1;
pub const LDPV_HIDDEN: c_int = 3;

pub const LDST_UNKNOWN: u8 = 0;
pub const LDST_FUNCTION: u8 = 1;
pub const LDST_VARIABLE: u8 = 2;

pub const LDPR_UNKNOWN: c_int = 0;
pub const LDPR_UNDEF: c_int = 1;
pub const LDPR_PREVAILING_DEF: c_int = 2;
pub const LDPR_PREVAILING_DEF_IRONLY: c_int = 3;
pub const LDPR_PREEMPTED_REG: c_int = 4;
pub const LDPR_RESOLVED_EXEC: c_int = 7;
pub const LDPR_RESOLVED_DYN: c_int = 8;
pub const LDPR_PREVAILING_DEF_IRONLY_EXP: c_int = 9;

pub const LDPL_WARNING: c_int = 1;
pub const LDPL_FATAL: c_int = 3;

pub const LAPI_V0: c_int = 0;
pub const LAPI_V1: c_int = 1;

pub const LDPT_NULL: c_int = 0;
pub const LDPT_GOLD_VERSION: c_int = 2;
pub const LDPT_LINKER_OUTPUT: c_int = 3;
pub const LDPT_OPTION: c_int = 4;
pub const LDPT_REGISTER_CLAIM_FILE_HOOK: c_int = 5;
pub const LDPT_REGISTER_ALL_SYMBOLS_READ_HOOK: c_int = 6;
pub const LDPT_REGISTER_CLEANUP_HOOK: c_int = 7;
pub const LDPT_ADD_SYMBOLS: c_int = 8;
pub const LDPT_ADD_INPUT_FILE: c_int = 10;
pub const LDPT_MESSAGE: c_int = 11;
pub const LDPT_RELEASE_INPUT_FILE: c_int = 13;
pub const LDPT_OUTPUT_NAME: c_int = 15;
pub const LDPT_SET_EXTRA_LIBRARY_PATH: c_int = 16;
pub const LDPT_GNU_LD_VERSION: c_int = 17;
pub const LDPT_GET_SYMBOLS_V2: c_int = 25;
pub const LDPT_GET_SYMBOLS_V3: c_int = 28;
pub const LDPT_ADD_SYMBOLS_V2: c_int = 33;
pub const LDPT_GET_API_VERSION: c_int = 34;

#[repr(C)]
pub struct ld_plugin_input_file {
    pub name: *const c_char,
    pub fd: c_int,
    pub offset: i64,
    pub filesize: i64,
    pub handle: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ld_plugin_symbol {
    pub name: *const c_char,
    pub version: *const c_char,
    /// `def` in the low byte and `symbol_type` in the next. The header orders its bytes to match.
    pub def_and_type: u32,
    pub visibility: c_int,
    pub size: u64,
    pub comdat_key: *const c_char,
    pub resolution: c_int,
}

pub type ld_plugin_claim_file_handler =
    unsafe extern "C" fn(*const ld_plugin_input_file, *mut c_int) -> ld_plugin_status;
pub type ld_plugin_handler = extern "C" fn() -> ld_plugin_status;
pub type ld_plugin_register_claim_file =
    unsafe extern "C" fn(ld_plugin_claim_file_handler) -> ld_plugin_status;
pub type ld_plugin_register_handler = unsafe extern "C" fn(ld_plugin_handler) -> ld_plugin_status;
pub type ld_plugin_add_symbols =
    unsafe extern "C" fn(*mut c_void, c_int, *const ld_plugin_symbol) -> ld_plugin_status;
pub type ld_plugin_get_symbols =
    unsafe extern "C" fn(*const c_void, c_int, *mut ld_plugin_symbol) -> ld_plugin_status;
pub type ld_plugin_release_input_file = unsafe extern "C" fn(*const c_void) -> ld_plugin_status;
pub type ld_plugin_take_path = unsafe extern "C" fn(*const c_char) -> ld_plugin_status;
pub type ld_plugin_message = unsafe extern "C" fn(c_int, *const c_char, ...) -> ld_plugin_status;
pub type ld_plugin_get_api_version = unsafe extern "C" fn(
    *const c_char,
    *const c_char,
    c_int,
    c_int,
    *mut *const c_char,
    *mut *const c_char,
) -> c_int;

#[repr(C)]
pub struct ld_plugin_tv {
    pub tv_tag: c_int,
    pub tv_u: ld_plugin_tv_value,
}

#[repr(C)]
pub union ld_plugin_tv_value {
    pub tv_val: c_int,
    pub tv_string: *const c_char,
    pub tv_register_claim_file: Option<ld_plugin_register_claim_file>,
    pub tv_register_handler: Option<ld_plugin_register_handler>,
    pub tv_add_symbols: Option<ld_plugin_add_symbols>,
    pub tv_get_symbols: Option<ld_plugin_get_symbols>,
    pub tv_release_input_file: Option<ld_plugin_release_input_file>,
    pub tv_take_path: Option<ld_plugin_take_path>,
    pub tv_message: Option<ld_plugin_message>,
    pub tv_get_api_version: Option<ld_plugin_get_api_version>,
}
