//! Edits that let one module's file-scope asm be followed by another's.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;

use super::statements;
use crate::input::triple;
use crate::os;

const SECTION_DIRECTIVES: [&[u8]; 10] = [
    b".bss",
    b".data",
    b".data.rel.ro",
    b".previous",
    b".pushsection",
    b".rodata",
    b".section",
    b".subsection",
    b".tbss",
    b".tdata",
];

/// `text`, followed by directives that restore the state in which the assembler starts.
pub fn restore_initial_state(text: &[u8], triple: &[u8]) -> Vec<u8> {
    let architecture = triple::architecture(triple);
    let is_x86 = matches!(architecture, b"x86_64" | b"i386");
    let (mut length, mut prologue, mut epilogue) = (text.len(), "", Vec::<Vec<u8>>::new());
    let (mut changes_section, mut has_directives) = (false, false);
    for statement in statements(text) {
        let operation = statement.operation.as_slice();
        changes_section |= SECTION_DIRECTIVES.contains(&operation);
        has_directives |= operation.starts_with(b".");
        match (operation, statement.operands()) {
            // It would end the asm of all later modules.
            (b".end", []) => {
                length = statement
                    .operation_range
                    .map_or(length, |range| range.start);
                break;
            }
            (b".altmacro", _) => epilogue.push(".noaltmacro".into()),
            (b".intel_syntax", _) => epilogue.push(".att_syntax".into()),
            (b".code16" | b".code16gcc" | b".code32" | b".code64", _) if is_x86 => {
                epilogue.push(match architecture {
                    b"x86_64" => ".code64".into(),
                    _ if triple.ends_with(b"code16") => ".code16".into(),
                    _ => ".code32".into(),
                });
            }
            (b".option", _) if architecture.starts_with(b"riscv") && prologue.is_empty() => {
                prologue = ".option push\n";
                epilogue.push(".option pop".into());
            }
            (register_alias, [b".req", ..]) => epilogue.push([b".unreq ", register_alias].concat()),
            _ => {}
        }
    }
    if triple::is_elf(triple) && !triple::is_gpu(triple) {
        epilogue.extend(changes_section.then(|| ".text".into()));
        // Data in `.text` may leave it misaligned for instructions.
        epilogue.extend((has_directives && !is_x86).then(|| ".balign 4".into()));
    }
    [
        prologue.as_bytes(),
        &text[..length],
        b"\n",
        &bstr::join("\n", epilogue),
        b"\n",
    ]
    .concat()
}

/// `text` with each `.include` replaced by the file, so that its macros and labels can be renamed.
/// A comment keeps the directive, by which the cache knows that the object depends on a file.
pub fn expand_includes(text: &[u8]) -> Vec<u8> {
    expand_nested_includes(text, &mut Vec::new())
}

/// `ancestors` are the names of the files that are being included.
fn expand_nested_includes(text: &[u8], ancestors: &mut Vec<Vec<u8>>) -> Vec<u8> {
    let (mut output, mut copied_length, mut macro_depth) = (Vec::new(), 0, 0);
    for statement in statements(text) {
        match statement.operation.as_slice() {
            b".macro" => macro_depth += 1,
            b".endm" | b".endmacro" => macro_depth -= 1,
            // Inside a macro, arguments would be substituted into the file's text.
            b".include" if macro_depth == 0 => {
                // A file that cannot be read is the assembler's to report.
                if let Some(name) = statement.text.split_str("\"").nth(1).map(Vec::from)
                    && !ancestors.contains(&name)
                    && let Ok(contents) = os::read_file(Path::new(OsStr::from_bytes(&name)))
                    && let Some(operation) = statement.operation_range
                {
                    ancestors.push(name);
                    let expanded = expand_nested_includes(&contents, ancestors);
                    ancestors.pop();
                    output.extend(
                        [
                            &text[copied_length..operation.start],
                            b"/* .include */\n",
                            &expanded,
                            b"\n",
                        ]
                        .concat(),
                    );
                    copied_length = statement.range.end;
                }
            }
            _ => {}
        }
    }
    output.extend(&text[copied_length..]);
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undoes_what_the_text_changes() {
        for (triple, text, expected) in [
            ("x86_64-linux", "nop", "nop"),
            (
                "x86_64-linux",
                ".intel_syntax; .data",
                ".intel_syntax; .data .att_syntax .text",
            ),
            ("i686-linux", ".code16; x: .end; nop", ".code16; x: .code32"),
            (
                "aarch64-linux",
                "count .req x0",
                "count .req x0 .unreq count",
            ),
            (
                "riscv64-linux",
                ".option norvc",
                ".option push .option norvc .option pop .balign 4",
            ),
        ] {
            let restored = restore_initial_state(text.as_bytes(), triple.as_bytes());
            assert_eq!(
                bstr::join(" ", restored.fields_with(char::is_whitespace)).as_bstr(),
                expected
            );
        }
    }
}
