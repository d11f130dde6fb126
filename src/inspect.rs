//! What tools such as `nm` and Apple's linker ask about bitcode, beyond what a link needs.

use crate::llvm::{Context, Global, Kind, Load, Module};
use crate::{Input, Result, Symbol};

pub use crate::llvm::inspect::{
    bitcode_within, default_cpu, has_objc_category, initialize_disassemblers, macho_cpu,
    runtime_calls, triple_of,
};
pub use crate::llvm::is_library_function;

/// Every symbol that a module's object would have, local ones too.
pub struct Listing {
    /// Those of the IR, and then those of module-level asm. A name may be in both.
    pub entries: Vec<Entry>,
    /// Whether the module has static constructors or destructors.
    pub has_constructors: bool,
}

/// One symbol of a [`Listing`].
pub struct Entry {
    /// What the symbol table says.
    pub symbol: Symbol,
    /// Whether other modules cannot name it.
    pub is_local: bool,
    /// What only the IR says. A symbol of module-level asm has none.
    pub details: Option<Details>,
}

/// What the IR says about a symbol.
pub struct Details {
    /// The alignment that it states in bytes, or 0.
    pub alignment: u32,
    /// Whether it is a constant variable.
    pub is_constant: bool,
    /// Whether it is another name for a function or variable.
    pub is_alias: bool,
    /// Whether it is in a comdat of any kind.
    pub has_comdat: bool,
    /// The size of its variable, if the linker keeps the largest copy of its comdat.
    pub competing_size: Option<u64>,
    /// The class that it defines, under the first Objective-C ABI.
    pub defined_class: Option<Vec<u8>>,
    /// The class that it extends or refers to, under the same ABI.
    pub needed_class: Option<Vec<u8>>,
}

impl Listing {
    /// Lists the first module of `input`. No function body is read.
    pub fn new(input: &Input) -> Result<Self> {
        let module = skim(input)?;
        let globals = module.globals().into_iter();
        // The table has these in the module's order, before the asm symbols, which also lack an IR name.
        let mut nameless = globals.filter(|global| global.name().is_empty());
        let entries = input.file.symbols(0).into_iter().filter_map(|symbol| {
            let global = match symbol.ir_name() {
                b"" => nameless.next(),
                name => module.find(name),
            };
            (!symbol.is_format_specific()).then(|| Entry {
                is_local: !symbol.is_global(),
                details: global.map(Details::new),
                symbol,
            })
        });
        Ok(Self {
            entries: entries.collect(),
            has_constructors: [b"llvm.global_ctors", b"llvm.global_dtors"]
                .iter()
                .any(|name| module.find(*name).is_some()),
        })
    }
}

impl Details {
    fn new(global: Global) -> Self {
        let is_variable = |global: &Global| global.kind() == Kind::Variable;
        let class = |field| {
            let mut name = global.pointee(field).filter(is_variable)?.string()?;
            name.pop_if(|end| *end == 0).map(|_| name)
        };
        let section = global.section().unwrap_or_default();
        let mut section = section.split(|&byte| byte == b',');
        let (defined_class, needed_class) = match (section.next(), section.next()) {
            (Some(b"__OBJC"), Some(b"__class")) => (class(Some(2)), class(Some(1))),
            (Some(b"__OBJC"), Some(b"__category")) => (None, class(Some(1))),
            (Some(b"__OBJC"), Some(b"__cls_refs")) => (None, class(None)),
            _ => (None, None),
        };
        let is_alias = global.kind() == Kind::Alias;
        let object = if is_alias {
            global.target()
        } else {
            Some(global)
        };
        Self {
            alignment: global.stated_alignment(),
            is_constant: is_variable(&global) && global.is_constant(),
            is_alias,
            has_comdat: global.comdat().is_some(),
            competing_size: object
                .filter(|object| is_variable(object) && object.is_in_largest_comdat())
                .map(Global::size),
            defined_class,
            needed_class,
        }
    }
}

/// The options that the source gave for the linker, each after a space.
pub fn linker_options(input: &Input) -> Result<Vec<u8>> {
    if !input.file.coff_options().is_empty() {
        return Ok(input.file.coff_options().to_vec());
    }
    let module = skim(input)?;
    module
        .load_metadata()
        .map_err(|cause| input.damaged(cause))?;
    let options = module.string_lists(c"llvm.linker.options").concat();
    Ok(options
        .iter()
        .flat_map(|option| [b" ", option.as_slice()].concat())
        .collect())
}

fn skim(input: &Input) -> Result<Module> {
    input.load(0, &Context::new(false), Load::Lazily)
}
