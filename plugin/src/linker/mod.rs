//! The linker plugin protocol, as gold, GNU ld and mold speak it, and `ar` and `nm` a part of it.
//!
//! The linker calls `onload` with a list of its own functions. It then shows the plugin each input.
//! The plugin *claims* those that are bitcode, and reports their symbols, so that the linker can
//! resolve them like any others. When all symbols are read, the plugin asks how each was resolved,
//! compiles, and hands back native objects. The linker calls a cleanup hook at its end.

mod arguments;
mod claim;
mod command_line;
mod commons;
mod engine;
mod entry;
mod file_patterns;
mod finish;
mod gcc_ir;
mod host;
mod inputs;
mod late_symbols;
mod libraries;
mod library_index;
mod objects;
mod order;
mod placement;
mod quirks;
mod resolve;
mod restart;
mod script;
mod search_path;
mod setup;
mod system;
mod terminal;
mod undefined;

use std::fs::File;

use ingot_lto::{Lookahead, Result};
use ingot_plugin_abi as abi;
use tempfile::TempDir;

use claim::Claims;
use command_line::CommandLine;
use host::{Host, InputFile};
use late_symbols::LateSymbols;

/// The plugin's state during a link. `ar`, `nm` and `ranlib` only claim, and have none.
struct Linking {
    options: ingot_lto::config::Options,
    command_line: CommandLine,
    phase: Phase,
    /// gold keeps inputs open until no descriptor is left, and LTO needs some.
    reserved_descriptors: Vec<File>,
}

enum Phase {
    /// The linker may load the plugin again, with more options.
    Loading,
    Claiming(Claims),
    /// The objects must last until the linker has read them.
    HandedOver(#[expect(dead_code, reason = "kept only to be dropped")] Option<TempDir>),
    Ended,
}

impl Linking {
    fn new(host: &Host) -> Result<Self> {
        ingot_lto::guard_process();
        let command_line = CommandLine::of_this_process(&host.quirks)?;
        let options = setup::options(host, &command_line)?;
        system::raise_descriptor_limit();
        Ok(Self {
            reserved_descriptors: ingot_engines::reserve_descriptors(),
            options,
            command_line,
            phase: Phase::Loading,
        })
    }

    fn finish_loading(&mut self, host: &Host) -> Result<()> {
        if let Phase::Loading = self.phase {
            setup::add_environment(&mut self.options)?;
            if let Some(directory) = &self.options.extra_library_path {
                self.command_line
                    .search_path
                    .add_directory(directory.as_os_str());
            }
            let lookahead = if order::is_claimed_in_order(host, &self.command_line) {
                Lookahead::new(&self.options.config)
            } else {
                Lookahead::default()
            };
            let late_symbols = LateSymbols::from_environment();
            self.command_line
                .mentioned
                .extend(late_symbols.names.iter().cloned());
            self.phase = Phase::Claiming(Claims::new(lookahead, late_symbols));
        }
        Ok(())
    }

    fn claim(&mut self, host: &Host, file: &InputFile) -> Result<bool> {
        self.finish_loading(host)?;
        let outcome = match &mut self.phase {
            Phase::Claiming(claims) => claims.offer(host, file, &self.options, &self.command_line),
            // GNU ld looks into archives again after LTO, and links no bitcode that it finds then.
            _ => claim::list_only(host, file, !self.options.no_fat_objects),
        };
        outcome
            .map_err(|error| engine::restart_if_too_old(error, &self.options, &self.command_line))
    }

    fn all_symbols_read(&mut self, host: &Host) -> Result<()> {
        self.finish_loading(host)?;
        self.reserved_descriptors.clear();
        if let Phase::Claiming(claims) = std::mem::replace(&mut self.phase, Phase::Ended) {
            gcc_ir::keep_shared_symbols(&claims.files, &mut self.command_line)?;
            self.phase = Phase::HandedOver(finish::run(
                host,
                claims,
                &mut self.options,
                &self.command_line,
            )?);
        }
        Ok(())
    }

    fn clean_up(&mut self) {
        self.phase = Phase::Ended;
    }
}
