//! The subcommands that an engine carries out. This program links no LLVM, and loads one engine.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, OsStr, OsString, c_char};
use std::fs::File;
use std::path::Path;

use anyhow::Result;
use ingot_cli::installation::Installation;
use ingot_engines::{LLVM_VERSIONS, LoadedEngine, Request};
use memmap2::Mmap;

/// A command line that the engine parses, because it follows another tool's and not clap's rules.
#[derive(clap::Args)]
pub struct Args {
    /// Bitcode files, flags and @FILEs
    #[arg(required = true, allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

/// Runs `run` or `backend` on the oldest engine that reads all the files in its arguments.
pub fn run_on_inputs(subcommand: &str, args: Args) -> Result<()> {
    let arguments = ingot_args::expand_response_files(args.arguments)?;
    // A flag's value is either a word of its own or joined to the flag.
    let values = arguments
        .iter()
        .filter_map(|argument| match ingot_args::split_flag(argument) {
            Some((name, _)) if name == "r" => None,
            Some((_, value)) => value,
            None => Some(argument.as_os_str()),
        });
    let options = values.clone().map(OsStr::to_owned);
    let majors = values.filter_map(find_required_major);
    let request = Request::from_options(options)?.with_minimum(majors.max());
    run_subcommand(request, subcommand, arguments)
}

/// Returns only if no engine can be loaded.
pub fn run_subcommand(request: Request, subcommand: &str, arguments: Vec<OsString>) -> Result<()> {
    type RunCommand = unsafe extern "C" fn(*const c_char) -> !;
    let line = [vec![subcommand.into()], arguments].concat();
    let line = CString::new(ingot_args::join(&line))?;
    // SAFETY: every engine exports this function with this type, and it gets a terminated string.
    unsafe { load(request)?.get_function::<RunCommand>("ingot_run_command")?(line.as_ptr()) }
}

/// The reference of the plugin's options, which is the same in every engine.
pub fn get_option_reference(as_markdown: bool) -> Result<String> {
    type GetReference = unsafe extern "C" fn(bool) -> *const c_char;
    let engine = load(Request::default())?;
    // SAFETY: every engine exports this function with this type, and it returns a terminated string.
    let text = unsafe {
        let get_reference = engine.get_function::<GetReference>("ingot_get_option_reference")?;
        CStr::from_ptr(get_reference(as_markdown))
    };
    Ok(text.to_string_lossy().into_owned())
}

fn load(request: Request) -> Result<LoadedEngine> {
    Ok(request.load(&Installation::current()?.plugin_dir())?)
}

/// The LLVM that wrote the bitcode, archive member or index that `name` stands for, if any.
fn find_required_major(name: &OsStr) -> Option<u32> {
    let (path, offset) = match ingot_bitcode::parse_member_name(name) {
        Some(member) if !Path::new(name).exists() => member,
        _ => (Path::new(name), 0),
    };
    let file = path.is_file().then(|| File::open(path).ok())??;
    // SAFETY: like every linker, we rely on inputs not changing during the link.
    let contents = unsafe { Mmap::map(&file) }.ok()?;
    let contents = contents.get(offset as usize..)?;
    let bitcode = &contents[ingot_bitcode::find_bitcode(contents, true)?];
    ingot_bitcode::read_producer_major(bitcode).or_else(|| {
        let format = ingot_bitcode::read_summary_version(bitcode)?;
        let mut versions = LLVM_VERSIONS.iter();
        Some(
            versions
                .find(|version| version.summary_version >= format)?
                .major,
        )
    })
}
