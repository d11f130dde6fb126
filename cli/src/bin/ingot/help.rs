//! `ingot help`.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use clap::CommandFactory;

use crate::{Cli, engine};

const OPTIONS: &str = "options";

/// Describe a command, or with `options` the plugin's options
#[derive(clap::Args)]
pub struct Args {
    /// A command, or `options`
    topic: Option<String>,
    /// Print the plugin's options as Markdown
    #[arg(long)]
    markdown: bool,
}

pub fn run(args: Args) -> Result<()> {
    let topic = args.topic.as_deref();
    ensure!(
        !args.markdown || topic == Some(OPTIONS),
        "--markdown is only for `ingot help {OPTIONS}`"
    );
    let mut cli = Cli::command();
    cli.build();
    let text = match topic {
        None => cli.render_long_help().to_string(),
        Some(OPTIONS) => engine::get_option_reference(args.markdown)?,
        Some(name) => match cli.find_subcommand_mut(name) {
            Some(command) => command.render_long_help().to_string(),
            None => {
                anyhow::bail!("no help on `{name}`; try `ingot help` or `ingot help {OPTIONS}`")
            }
        },
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}
