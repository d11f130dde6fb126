//! A module's symbols as the API lists them: each name once, definitions first.

use std::ffi::CString;

use ingot_lto::Visibility;
use ingot_lto::inspect::{Details, Entry, Listing};
use rustc_hash::{FxHashMap, FxHashSet};

use super::abi::*;
use super::c_string;

const PLAIN_DATA: lto_symbol_attributes =
    LTO_SYMBOL_PERMISSIONS_DATA | LTO_SYMBOL_DEFINITION_REGULAR;

pub fn list(listing: &Listing) -> Vec<(CString, lto_symbol_attributes)> {
    let (mut defined, mut undefined) = (Vec::new(), Vec::new());
    let mut declared = FxHashMap::default();
    let class_symbol = |class: &Vec<u8>| c_string([b".objc_class_name_", &class[..]].concat());
    for entry in &listing.entries {
        let (symbol, name) = (&entry.symbol, c_string(entry.symbol.name()));
        match &entry.details {
            Some(details) if symbol.is_undefined() => {
                declared.insert(symbol.name(), storage(entry, details));
                let kind = if symbol.is_weak() {
                    LTO_SYMBOL_DEFINITION_WEAKUNDEF
                } else {
                    LTO_SYMBOL_DEFINITION_UNDEFINED
                };
                undefined.push((name, kind));
            }
            Some(details) => {
                defined.push((name, storage(entry, details) | kind(entry) | scope(entry)));
                let own = details.defined_class.iter().map(class_symbol);
                defined.extend(own.map(|name| (name, PLAIN_DATA | LTO_SYMBOL_SCOPE_DEFAULT)));
                let needed = details.needed_class.iter().map(class_symbol);
                undefined.extend(needed.map(|name| (name, LTO_SYMBOL_DEFINITION_UNDEFINED)));
            }
            None if symbol.is_undefined() => {
                undefined.push((name, LTO_SYMBOL_DEFINITION_UNDEFINED | scope(entry)));
            }
            // Asm does not say what it defines, but the IR may have declared it.
            None => {
                let storage = declared.get(symbol.name());
                let what = storage.map_or(PLAIN_DATA, |bits| bits | LTO_SYMBOL_DEFINITION_REGULAR);
                defined.push((name, what | scope(entry)));
            }
        }
    }
    let mut seen = FxHashSet::default();
    defined.append(&mut undefined);
    defined.retain(|(name, _)| seen.insert(name.clone()));
    defined
}

/// The names that the module's asm refers to and does not define.
pub fn undefined_in_asm(listing: &Listing) -> Vec<CString> {
    let entries = listing.entries.iter();
    entries
        .filter(|entry| entry.details.is_none() && entry.symbol.is_undefined())
        .map(|entry| c_string(entry.symbol.name()))
        .collect()
}

fn storage(entry: &Entry, details: &Details) -> lto_symbol_attributes {
    let permissions = if entry.symbol.is_executable() {
        LTO_SYMBOL_PERMISSIONS_CODE
    } else if details.is_constant {
        LTO_SYMBOL_PERMISSIONS_RODATA
    } else {
        LTO_SYMBOL_PERMISSIONS_DATA
    };
    let alignment = details.alignment.max(1).ilog2() & LTO_SYMBOL_ALIGNMENT_MASK;
    let flag = |is_set, flag| if is_set { flag } else { 0 };
    permissions
        | alignment
        | flag(details.has_comdat, LTO_SYMBOL_COMDAT)
        | flag(details.is_alias, LTO_SYMBOL_ALIAS)
}

fn kind(entry: &Entry) -> lto_symbol_attributes {
    if entry.symbol.is_weak() {
        LTO_SYMBOL_DEFINITION_WEAK
    } else if entry.symbol.common().is_some() {
        LTO_SYMBOL_DEFINITION_TENTATIVE
    } else {
        LTO_SYMBOL_DEFINITION_REGULAR
    }
}

fn scope(entry: &Entry) -> lto_symbol_attributes {
    match entry.symbol.visibility() {
        _ if entry.is_local => LTO_SYMBOL_SCOPE_INTERNAL,
        Visibility::Hidden => LTO_SYMBOL_SCOPE_HIDDEN,
        Visibility::Protected => LTO_SYMBOL_SCOPE_PROTECTED,
        Visibility::Default if entry.symbol.is_omittable() => {
            LTO_SYMBOL_SCOPE_DEFAULT_CAN_BE_HIDDEN
        }
        Visibility::Default => LTO_SYMBOL_SCOPE_DEFAULT,
    }
}
