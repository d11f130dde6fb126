//! The edits after which a program is linked again.
//!
//! An edit adds a line, with a static variable and a string literal, to one function that the
//! program uses. The edited copy reaches the compiler through a file system overlay under the
//! original's name, so the object differs by the edit alone.

use super::{Build, Corpus, Program};
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::fs;
use std::path::Path;

/// The literal that every edit adds. A link that lacks it did not see the edit.
pub const EDIT_MARKER: &str = "an edit made by the benchmark";

/// One change to one file.
#[derive(Clone, Copy, Debug)]
pub struct Edit {
    /// The function or macro that changes.
    pub name: &'static str,
    file: &'static str,
    /// Text that the file has once, where the definition starts.
    anchor: &'static str,
    /// The character after the anchor that opens the body: `{`, or `(` in an expression macro.
    opener: char,
    /// For a header, the folder of the sources that include it.
    includers: Option<&'static str>,
}

impl Edit {
    const fn function(name: &'static str, file: &'static str, anchor: &'static str) -> Self {
        Self {
            name,
            file,
            anchor,
            opener: '{',
            includers: None,
        }
    }

    const fn in_header_of(self, folder: &'static str) -> Self {
        Self {
            includers: Some(folder),
            ..self
        }
    }

    /// Whether it changes a widely used header.
    pub fn is_header(&self) -> bool {
        self.includers.is_some()
    }

    fn apply(&self, source: &str) -> Result<String> {
        let (file, anchor) = (self.file, self.anchor);
        let places: Vec<_> = source.match_indices(anchor).collect();
        ensure!(
            places.len() == 1,
            "{file} has `{anchor}` {} times, not once",
            places.len()
        );
        let start = places[0].0 + anchor.len();
        let body = source[start..].find(self.opener);
        let body = body.with_context(|| format!("`{anchor}` in {file} has no body"))?;
        let (before, after) = source.split_at(start + body + 1);
        let separator = if self.opener == '(' { ',' } else { ';' };
        // The line is continued so that it may stand in a macro; `volatile` keeps it in the program.
        let store = format!("static const char *volatile edited; edited = \"{EDIT_MARKER}\";");
        Ok(format!("{before} \\\n({{ {store} }}){separator}{after}"))
    }
}

const LUA: [Edit; 4] = [
    Edit::function("luaK_finish", "lua-5.4.9/lcode.c", "void luaK_finish ("),
    Edit::function("str_format", "lua-5.4.9/lstrlib.c", "int str_format ("),
    Edit::function("luaH_resize", "lua-5.4.9/ltable.c", "void luaH_resize ("),
    Edit::function("luaC_condGC", "lua-5.4.9/lgc.h", "#define luaC_condGC(")
        .in_header_of("lua-5.4.9"),
];

const ZSTD: [Edit; 4] = [
    Edit::function(
        "FSE_normalizeCount",
        "zstd/lib/compress/fse_compress.c",
        "size_t FSE_normalizeCount (",
    ),
    Edit::function(
        "ZSTD_writeEpilogue",
        "zstd/lib/compress/zstd_compress.c",
        "size_t ZSTD_writeEpilogue(",
    ),
    Edit::function(
        "ZSTD_decodeSeqHeaders",
        "zstd/lib/decompress/zstd_decompress_block.c",
        "size_t ZSTD_decodeSeqHeaders(",
    ),
    Edit::function(
        "ZSTD_wildcopy",
        "zstd/lib/common/zstd_internal.h",
        "void ZSTD_wildcopy(",
    )
    .in_header_of("zstd/lib"),
];

const AMALGAMATION: &str = "sqlite3/sqlite3.c";
const SQLITE: [Edit; 4] = [
    Edit::function(
        "pager_end_transaction",
        AMALGAMATION,
        "int pager_end_transaction(",
    ),
    Edit::function(
        "sqlite3FinishCoding",
        AMALGAMATION,
        "void sqlite3FinishCoding(Parse *pParse)",
    ),
    Edit::function(
        "sqlite3WhereEnd",
        AMALGAMATION,
        "void sqlite3WhereEnd(WhereInfo *pWInfo)",
    ),
    // The amalgamation holds its headers' text; this macro is from vdbeInt.h.
    Edit {
        opener: '(',
        ..Edit::function(
            "MemSetTypeFlag",
            AMALGAMATION,
            "#define MemSetTypeFlag(p, f)",
        )
        .in_header_of("sqlite3")
    },
];

const SPIRV_TOOLS: [Edit; 4] = [
    Edit::function(
        "spvBinaryToText",
        "spirv-tools/source/disassemble.cpp",
        "spv_result_t spvBinaryToText(",
    ),
    Edit::function(
        "LogicalsPass",
        "spirv-tools/source/val/validate_logicals.cpp",
        "spv_result_t LogicalsPass(",
    ),
    Edit::function(
        "CCPPass-Process",
        "spirv-tools/source/opt/ccp_pass.cpp",
        "CCPPass::Process(",
    ),
    Edit::function(
        "get_def_use_mgr",
        "spirv-tools/source/opt/ir_context.h",
        "DefUseManager* get_def_use_mgr(",
    )
    .in_header_of("spirv-tools/source/opt"),
];

impl Program {
    /// Three edits spread over the sources, then one to a header.
    pub fn edits(self) -> &'static [Edit] {
        match self {
            Self::Lua => &LUA,
            Self::Zstd => &ZSTD,
            Self::Sqlite => &SQLITE,
            Self::SpirvTools => &SPIRV_TOOLS,
            Self::RegexSyntax | Self::Tiny => &[],
        }
    }
}

impl Corpus {
    /// `base` after `edit`. The objects that changed are in `edit-<name>/` beside the others, under
    /// the same file names.
    pub fn build_edited(&self, base: &Build, edit: &Edit) -> Result<Build> {
        let mut compilation = self.variant_compilation(base.program, base.variant)?;
        compilation.folder.push(format!("edit-{}", edit.name));
        fs::create_dir_all(&compilation.folder)?;

        let original = compilation.root.join(edit.file);
        let text = edit.apply(&fs::read_to_string(&original)?)?;
        let [copy, overlay] = ["source", "overlay.json"].map(|name| compilation.folder.join(name));
        let utf8 = |path: &Path| {
            let text = path.to_str().map(str::to_owned);
            text.with_context(|| {
                format!("clang's overlays need a UTF-8 path, not {}", path.display())
            })
        };
        let file =
            json!({"type": "file", "name": utf8(&original)?, "external-contents": utf8(&copy)?});
        let mapping = json!({"version": 0, "use-external-names": false, "roots": [file]});
        super::write_if_changed(&copy, text.as_bytes())?;
        super::write_if_changed(&overlay, mapping.to_string().as_bytes())?;
        compilation
            .flags
            .extend(["-ivfsoverlay".into(), overlay.into()]);
        compilation.hidden_inputs += &blake3::hash(text.as_bytes()).to_hex();

        let mut units = base.program.units(compilation.root)?;
        units.retain(|unit| unit.source.starts_with(edit.includers.unwrap_or(edit.file)));
        let changed = compilation.compile(&units)?;
        let objects = base.objects.iter().map(|object| {
            let replacement = changed
                .iter()
                .find(|new| new.file_name() == object.file_name());
            replacement.unwrap_or(object).clone()
        });
        Build::list(
            base.program,
            base.variant,
            objects.collect(),
            &compilation.folder,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDIT: Edit = Edit::function("g", "a.c", "int g(");

    #[test]
    fn an_edit_adds_one_line_to_its_function() {
        let edited = EDIT.apply("int f() {\n}\nint g(void)\n{\n}\n").unwrap();
        let lines: Vec<_> = edited.lines().collect();
        assert_eq!(lines.len(), 6);
        assert_eq!(lines[3], "{ \\");
        assert!(lines[4].contains("static") && lines[4].contains(EDIT_MARKER));
    }

    #[test]
    fn a_missing_or_ambiguous_anchor_is_refused() {
        assert!(EDIT.apply("int f() {}").is_err());
        assert!(EDIT.apply("int g(); int f() {} int g() {}").is_err());
    }
}
