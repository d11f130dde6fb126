//! The compile units of a module's debug info.

use std::marker::PhantomData;

use inkwell::llvm_sys::debuginfo::LLVMGetSubprogram;
use inkwell::llvm_sys::prelude::LLVMMetadataRef;

use super::glue::{collect, lend, view};
use super::{Global, Kind, Module, ffi};

/// A node of debug info, good only for comparing and handing back.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct DebugNode<'m>(pub(super) LLVMMetadataRef, PhantomData<&'m Module>);

impl DebugNode<'_> {
    fn wrap(raw: LLVMMetadataRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw, PhantomData))
    }

    /// For a function's static variable, that function's subprogram.
    pub fn get_enclosing_subprogram(self) -> Option<Self> {
        // SAFETY: it takes any node.
        Self::wrap(unsafe { ffi::ingot_debug_get_enclosing_subprogram(self.0) })
    }
}

/// A compile unit with its properties.
pub struct DebugUnit<'m> {
    pub node: DebugNode<'m>,
    pub file_name: &'m [u8],
    pub directory: &'m [u8],
    pub producer: &'m [u8],
    /// Whether it can yield `.debug_names`.
    pub requests_name_index: bool,
    /// Whether it yields a line table but no DIEs.
    pub is_directives_only: bool,
}

impl DebugUnit<'_> {
    pub fn set_producer(&self, producer: &[u8]) {
        // SAFETY: the node is a compile unit, and LLVM copies the string.
        unsafe { ffi::ingot_debug_set_producer(self.node.0, lend(producer)) }
    }
}

/// An entry in a compile unit's list of variables.
pub struct DebugVariable<'m> {
    pub unit: DebugNode<'m>,
    pub entry: DebugNode<'m>,
    /// The source variable, which may have an entry for each of its pieces.
    pub variable: DebugNode<'m>,
    /// The subprogram that it is a static variable of.
    pub scope: Option<DebugNode<'m>>,
}

/// The definition of a class, structure or union that is the same type in every module.
pub struct DebugClass<'m> {
    pub node: DebugNode<'m>,
    pub scope: Option<DebugNode<'m>>,
    pub identifier: &'m [u8],
    pub name: &'m [u8],
    pub file: &'m [u8],
    /// Whether only namespaces and named classes enclose it.
    pub has_qualified_name: bool,
}

impl Module {
    pub fn debug_classes(&self) -> Vec<DebugClass<'_>> {
        // SAFETY: the sink takes debug classes, whose strings live as long as the context.
        unsafe {
            let wrap = |raw: ffi::IngotDebugClass| DebugClass {
                node: DebugNode(raw.type_, PhantomData),
                scope: DebugNode::wrap(raw.scope),
                identifier: view(raw.identifier),
                name: view(raw.name),
                file: view(raw.file),
                has_qualified_name: raw.has_qualified_name,
            };
            collect(|classes| ffi::ingot_debug_classes(self.raw, classes))
                .into_iter()
                .map(wrap)
                .collect()
        }
    }

    /// The first compile unit that describes C++ in full.
    pub fn cxx_unit(&self) -> Option<DebugNode<'_>> {
        // SAFETY: each node is a compile unit.
        self.compile_units()
            .into_iter()
            .find(|unit| unsafe { ffi::ingot_debug_is_full_cxx(unit.0) })
    }

    pub fn compile_units(&self) -> Vec<DebugNode<'_>> {
        // SAFETY: the sink takes metadata, which `DebugNode` wraps transparently.
        collect(|units| unsafe { ffi::ingot_debug_units(self.raw, units) })
    }

    pub fn describe_compile_units(&self) -> Vec<DebugUnit<'_>> {
        let units = self.compile_units().into_iter();
        // SAFETY: each node is a compile unit, whose strings live as long as the context.
        let described = units.map(|node| unsafe {
            let raw = ffi::ingot_debug_describe_unit(node.0);
            DebugUnit {
                node,
                file_name: view(raw.file_name),
                directory: view(raw.directory),
                producer: view(raw.producer),
                requests_name_index: raw.requests_name_index,
                is_directives_only: raw.is_directives_only,
            }
        });
        described.collect()
    }

    /// The checksum of each compile unit's own source file, in hexadecimal.
    pub fn source_checksums(&self) -> Vec<Vec<u8>> {
        // SAFETY: each node is a compile unit, and its string is copied at once.
        let checksum =
            |unit: DebugNode| unsafe { view(ffi::ingot_debug_checksum(unit.0)).to_vec() };
        self.compile_units().into_iter().map(checksum).collect()
    }

    pub fn debug_variables(&self) -> Vec<DebugVariable<'_>> {
        // SAFETY: the sink takes debug variables.
        let entries = collect(|entries| unsafe { ffi::ingot_debug_variables(self.raw, entries) });
        let wrap = |raw: ffi::IngotDebugVariable| DebugVariable {
            unit: DebugNode(raw.unit, PhantomData),
            entry: DebugNode(raw.entry, PhantomData),
            variable: DebugNode(raw.variable, PhantomData),
            scope: DebugNode::wrap(raw.scope),
        };
        entries.into_iter().map(wrap).collect()
    }

    /// Lists the compile units that the module reaches, which valid IR must do.
    pub fn list_reached_units(&self) {
        // SAFETY: a live module.
        unsafe { ffi::ingot_debug_list_reached_units(self.raw) }
    }
}

impl<'m> Global<'m> {
    /// What it is in the source: a function's subprogram, or the variables that a variable holds.
    pub fn descriptions(self) -> Vec<DebugNode<'m>> {
        // SAFETY: each call gets the kind of global that it needs, and the sink takes metadata.
        unsafe {
            match self.kind() {
                Kind::Function => DebugNode::wrap(LLVMGetSubprogram(self.raw))
                    .into_iter()
                    .collect(),
                Kind::Variable => collect(|nodes| ffi::ingot_debug_descriptions(self.raw, nodes)),
                Kind::Alias | Kind::IFunc => Vec::new(),
            }
        }
    }

    /// Does nothing unless it is a function declaration that has a subprogram.
    pub fn set_declaration_linkage_name(self, name: &[u8]) {
        if self.kind() == Kind::Function && self.is_declaration() {
            // SAFETY: it is a function declaration, and LLVM copies the string.
            unsafe { ffi::ingot_debug_set_linkage_name(self.raw, lend(name)) }
        }
    }

    /// The compile unit of a function.
    pub fn compile_unit(self) -> Option<DebugNode<'m>> {
        (self.kind() == Kind::Function).then_some(())?;
        // SAFETY: it is a function.
        DebugNode::wrap(unsafe { ffi::ingot_debug_unit_of(self.raw) })
    }
}
