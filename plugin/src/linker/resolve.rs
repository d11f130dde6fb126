//! From the linker's answers about symbols to the engine's resolutions.

use std::ffi::c_int;

use ingot_lto::{Error, Resolution, Result, Symbol, Visibility};
use rustc_hash::FxHashSet;

use super::abi::*;
use super::claim::Claimed;
use super::command_line::CommandLine;
use super::host::Host;
use super::undefined::UndefinedReferences;

/// For each file its resolutions, or `None` if the linker left it out.
pub fn resolve(
    host: &Host,
    files: &[Claimed],
    line: &CommandLine,
    undefined: &mut UndefinedReferences,
) -> Result<Vec<Option<Vec<Resolution>>>> {
    let mut answers = Vec::new();
    for file in files {
        let is_linked = !host.quirks.claims_unlinked_members || is_linked_by_gnu_ld(host, file)?;
        answers.push(if is_linked {
            host.resolutions(&file.table, false)?
        } else {
            None
        });
    }
    let linked = files
        .iter()
        .zip(&answers)
        .filter(|(_, answers)| answers.is_some());
    let mut rules = Rules::new(
        host,
        line,
        linked.flat_map(|(file, _)| file.input.symbols()),
    );

    let mut resolutions: Vec<Option<Vec<_>>> = Vec::new();
    for (file, answers) in files.iter().zip(answers) {
        // A shared library or a relocatable output may leave symbols undefined.
        if rules.is_executable {
            let answered = file.input.symbols().iter().zip(answers.iter().flatten());
            let unresolved =
                answered.filter(|(symbol, answer)| **answer == LDPR_UNDEF && !symbol.is_weak());
            undefined.add(&file.input, unresolved.map(|(symbol, _)| symbol));
        }
        let resolve = |(symbol, answer): (_, c_int)| match answer {
            LDPR_UNKNOWN => Err(unresolved(file, symbol)),
            _ => Ok(rules.apply(symbol, answer)),
        };
        resolutions.push(
            answers
                .map(|answers| {
                    file.input
                        .symbols()
                        .iter()
                        .zip(answers)
                        .map(resolve)
                        .collect()
                })
                .transpose()?,
        );
    }
    Ok(resolutions)
}

fn unresolved(file: &Claimed, symbol: &Symbol) -> Error {
    let cause = format!(
        "the linker did not resolve '{}'; try another linker",
        String::from_utf8_lossy(symbol.name())
    );
    Error::UnusableInput {
        file: file.input.name().display().to_string(),
        cause,
    }
}

fn prevails(answer: c_int) -> bool {
    matches!(
        answer,
        LDPR_PREVAILING_DEF | LDPR_PREVAILING_DEF_IRONLY | LDPR_PREVAILING_DEF_IRONLY_EXP
    )
}

/// GNU ld claims some archive members only to look at them, and then calls their definitions
/// prevailing. Asked about a reference to the file's marker, it tells the truth.
fn is_linked_by_gnu_ld(host: &Host, file: &Claimed) -> Result<bool> {
    let answers = host.resolutions(&file.table, true)?.unwrap_or_default();
    Ok(answers.last().is_some_and(|&marker| marker != LDPR_UNDEF))
}

struct Rules<'a> {
    line: &'a CommandLine,
    is_executable: bool,
    /// Names that some module wants exported even if all its users have their own copies.
    kept_in_table: FxHashSet<&'a [u8]>,
    /// Names that some module declares hidden or protected.
    restricted: FxHashSet<&'a [u8]>,
    /// The common symbols for which a bitcode copy already stands beside a native one.
    adopted_commons: FxHashSet<&'a [u8]>,
}

impl<'a> Rules<'a> {
    fn new(
        host: &Host,
        line: &'a CommandLine,
        symbols: impl Iterator<Item = &'a Symbol> + Clone,
    ) -> Self {
        let names = |select: fn(&&Symbol) -> bool| {
            symbols.clone().filter(select).map(Symbol::name).collect()
        };
        Self {
            line,
            is_executable: matches!(host.output_kind, LDPO_EXEC | LDPO_PIE) && !line.relocatable,
            kept_in_table: names(|symbol| !symbol.is_omittable()),
            restricted: names(|symbol| symbol.visibility() != Visibility::Default),
            adopted_commons: FxHashSet::default(),
        }
    }

    fn apply(&mut self, symbol: &'a Symbol, answer: c_int) -> Resolution {
        let (line, name) = (self.line, symbol.name());
        let is_wrapped = line.wrapped.contains(name);
        let wraps = |prefix: &[u8]| {
            name.strip_prefix(prefix)
                .is_some_and(|name| line.wrapped.contains(name))
        };
        let is_redefined = is_wrapped || wraps(b"__real_") || line.assigned.contains(name);
        // The linker can size and align a common symbol only by the copies that it gets to see.
        let is_adopted = symbol.common().is_some()
            && matches!(answer, LDPR_PREEMPTED_REG | LDPR_RESOLVED_EXEC)
            && self.adopted_commons.insert(name);

        let is_visible = answer == LDPR_PREVAILING_DEF
            || (answer == LDPR_PREVAILING_DEF_IRONLY_EXP && self.kept_in_table.contains(name))
            // mold resolves a relocatable link as if it were an executable.
            || (line.relocatable && prevails(answer))
            || is_adopted
            || is_wrapped
            || line.assigned.contains(name)
            || wraps(b"__wrap_")
            || line.mentioned.contains(name)
            // The linker may know a versioned name by another.
            || name.contains(&b'@')
            // `__start_` and `__stop_` symbols reach whatever is in such a section.
            || is_c_identifier(symbol.section());
        let is_bound =
            !matches!(answer, LDPR_RESOLVED_DYN | LDPR_UNDEF) && !line.assigned.contains(name);
        Resolution {
            // The undefined twin of a symbol that asm defines can get a prevailing answer.
            prevailing: (prevails(answer) || is_adopted) && !symbol.is_undefined(),
            final_definition: is_bound && (self.is_executable || self.restricted.contains(name)),
            visible_to_regular: is_visible,
            export_dynamic: matches!(answer, LDPR_RESOLVED_DYN | LDPR_PREVAILING_DEF_IRONLY_EXP),
            linker_redefined: is_redefined,
            wrapped: is_wrapped,
        }
    }
}

fn is_c_identifier(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
}
