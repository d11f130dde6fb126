//! `ingot manual`: one page with the commands, the environment and the plugin's options.

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use ingot_cli::linker::LINKER_VARIABLE;

use crate::{Cli, engine};

const ENVIRONMENT: [(&str, &str); 3] = [
    (
        "INGOT_OPTIONS",
        "Plugin options, separated by spaces and quoted as in a response file.",
    ),
    ("INGOT_CACHE_DIR", "The directory of the cache."),
    (LINKER_VARIABLE, "The linker that ld.ingot runs."),
];

pub fn run() -> Result<()> {
    Ok(io::stdout().write_all(&page()?)?)
}

pub fn page() -> Result<Vec<u8>> {
    let mut cli = Cli::command();
    cli.build();
    let mut page = Vec::new();
    let man = Man::new(cli.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;

    let mut roff = Roff::new();
    roff.control("SH", ["COMMANDS"]);
    for command in cli.get_subcommands_mut() {
        roff.control("SS", [command.get_name()]);
        preformatted(&mut roff, &command.render_long_help().to_string());
    }
    roff.control("SH", ["PLUGIN OPTIONS"]);
    preformatted(&mut roff, &engine::get_option_reference(false)?);
    roff.control("SH", ["ENVIRONMENT"]);
    for (name, meaning) in ENVIRONMENT {
        roff.control("TP", []).text([bold(name)]);
        roff.text([roman(meaning)]);
    }
    roff.to_writer(&mut page)?;
    Ok(page)
}

fn preformatted(roff: &mut Roff, text: &str) {
    roff.control("nf", []).text([roman(text.trim_end())]);
    roff.control("fi", []);
}
