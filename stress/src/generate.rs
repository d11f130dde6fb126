//! Seeded programs of several files, free of undefined behaviour.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use fastrand::Rng;

use crate::template::{self, Place, Template, pick, replace_each};
use ingot_stress::process::run;

pub struct Source {
    pub is_cxx: bool,
    pub text: String,
}

const C_FILES: usize = 3;
const CXX_FILES: usize = 2;
const TEMPLATES_PER_PROGRAM: usize = 5;
const PADDING_PER_THIN_SPLIT: usize = 12;
/// Statics take these names, some of which the C library has.
const LOCAL_NAMES: [&str; 8] = [
    "add", "state", "rand", "time", "read", "environ", "optind", "tick",
];
/// A template means these names as they stand.
const LIBRARY_NAMES: [&str; 2] = ["puts", "strlen"];

/// Csmith's programs keep everything static, so several make one program with many clashes.
pub fn csmith(rng: &mut Rng, folder: &Path) -> Result<Vec<Source>> {
    let main = "int part0(void), part1(void);\nint main(void) { part1(); return part0() * EDIT; }";
    let mut texts = vec![main.to_owned()];
    for number in 0..2 {
        let text = run(Command::new("csmith")
            .args(["--no-argc", "--max-funcs", "4", "--max-block-depth", "3"])
            .args(["--max-array-dim", "2", "--max-expr-complexity", "5"])
            .args(["--no-packed-struct", "--seed", &rng.u32(..).to_string()])
            .current_dir(folder))?;
        let text = String::from_utf8(text.stdout)?
            .replace("#include \"csmith.h\"", "#include <csmith/csmith.h>");
        let text = text.lines().map(|line| {
            let is_kept = line.starts_with("static") && line.contains(" func_") && rng.u8(..4) > 0;
            let attribute = if is_kept {
                "__attribute__((noinline)) "
            } else {
                ""
            };
            format!("{attribute}{line}\n")
        });
        texts.push(format!(
            "#define main part{number}\n{}",
            text.collect::<String>()
        ));
    }
    let source = |text| Source {
        is_cxx: false,
        text,
    };
    Ok(texts.into_iter().map(source).collect())
}

/// A program made of templates. Its `main` prints what each entry returns.
///
/// With `is_padded`, padding lies between the templates, so that a link splits them apart by default.
pub fn from_templates(rng: &mut Rng, is_padded: bool) -> Vec<Source> {
    let has_cxx = rng.u8(..3) == 0;
    let file = |number| File {
        is_cxx: number >= C_FILES,
        ..File::default()
    };
    let count = C_FILES + if has_cxx { CXX_FILES } else { 0 };
    let mut program = Program {
        rng,
        files: (0..count).map(file).collect(),
        entries: Vec::new(),
        // Lower priorities are reserved.
        counter: 200,
        is_padded,
    };
    let templates = template::all();
    for number in 0..TEMPLATES_PER_PROGRAM {
        let is_cxx = has_cxx && number % 2 == 1;
        let suited: Vec<_> = templates
            .iter()
            .filter(|one| one.is_cxx == is_cxx)
            .collect();
        let template = pick(program.rng, &suited);
        program.add(template);
    }
    // ThinLTO splits only a module that is large by itself.
    while is_padded && program.files[0].padding_count < PADDING_PER_THIN_SPLIT {
        program.add_padding(0);
    }
    program.finish()
}

#[derive(Default)]
struct File {
    is_cxx: bool,
    text: String,
    locals: BTreeSet<String>,
    /// Whether it has a template's library names, or calls that may turn into them.
    has_library_names: bool,
    padding_count: usize,
}

#[derive(Clone)]
struct Entry {
    name: String,
    file: usize,
    is_static: bool,
}

struct Program<'a> {
    rng: &'a mut Rng,
    files: Vec<File>,
    entries: Vec<Entry>,
    counter: usize,
    is_padded: bool,
}

impl Program<'_> {
    fn add(&mut self, template: &Template) {
        let mut files: Vec<_> = (0..self.files.len())
            .filter(|&file| self.files[file].is_cxx == template.is_cxx)
            .collect();
        if template
            .parts
            .iter()
            .any(|(_, text)| text.contains("@puts"))
        {
            if self.files[0].has_library_names {
                return;
            }
            self.files[0].has_library_names = true;
        }
        self.rng.shuffle(&mut files);
        self.counter += 1;
        let (instance, earlier) = (self.counter, self.entries.clone());
        let mut unused = files.chunks(1);
        for &(place, text) in &template.parts {
            let targets = match place {
                Place::Every => &files,
                Place::Maybe if self.rng.bool() => continue,
                _ => unused.next().unwrap_or_default(),
            };
            let text = template::choose(self.rng, text);
            for &file in targets {
                self.write(file, &text, instance, &earlier);
            }
        }
    }

    fn write(&mut self, file: usize, text: &str, instance: usize, earlier: &[Entry]) {
        let mut names = BTreeMap::new();
        let text = replace_each(text, "@", |word| {
            let name = names.entry(word.to_owned());
            name.or_insert_with(|| self.name(file, word, instance))
                .clone()
        });
        let text = replace_each(&text, "UNIQUE", |_| {
            self.counter += 1;
            self.counter.to_string()
        });
        let visible = earlier
            .iter()
            .filter(|entry| !entry.is_static || entry.file == file);
        let callees: Vec<_> = visible.map(|entry| &*entry.name).chain(["mix"]).collect();
        let text = replace_each(&text, "CALL", |_| pick(self.rng, &callees).into());
        // Functions start at the start of a line.
        for line in text.split_inclusive('\n') {
            if self.is_padded && line.starts_with("__attribute__((noinline") && self.rng.bool() {
                self.add_padding(file);
            }
            self.files[file].text += line;
        }
    }

    /// Adds a function of 1,500 instructions, which a table in a named section keeps in the link.
    fn add_padding(&mut self, file: usize) {
        let name = format!("padding_{file}_{}", self.files[file].padding_count);
        let body = "*sum += 3; ".repeat(500);
        self.files[file].padding_count += 1;
        self.files[file].text += &format!(
            "void {name}(volatile u32 *sum) {{ {body} }}\n\
             __attribute__((section(\"padding\"))) void (*{name}_entry)(volatile u32 *) = {name};\n"
        );
    }

    fn name(&mut self, file: usize, word: &str, instance: usize) -> String {
        let is_static = word.starts_with(char::is_lowercase);
        let name = if LIBRARY_NAMES.contains(&word) {
            word.into()
        } else if is_static {
            let (stem, locals) = (pick(self.rng, &LOCAL_NAMES), &mut self.files[file].locals);
            let mut candidates = (0..).map(|length| format!("{stem}{}", "_".repeat(length)));
            candidates
                .find(|name| locals.insert(name.clone()))
                .unwrap_or_default()
        } else {
            format!("{word}{instance}")
        };
        let is_known = |entry: &Entry| !is_static && entry.name == name;
        if word.to_lowercase().starts_with("entry") && !self.entries.iter().any(is_known) {
            let name = name.clone();
            self.entries.push(Entry {
                name,
                file,
                is_static,
            });
        }
        name
    }

    fn finish(self) -> Vec<Source> {
        let mut declarations = "int printf(const char *, ...);\n".to_owned();
        for entry in self.entries.iter().filter(|entry| !entry.is_static) {
            declarations += &format!("u32 {}(u32);\n", entry.name);
        }
        let mut main =
            "int main(int argc, char **argv) {\nu32 x = argc;\nfor (int i = 0; i < 6; i++) {\n"
                .to_owned();
        for number in 0..self.files.len() {
            declarations += &format!("u32 run{number}(u32);\n");
            main += &format!("x = run{number}(x);\n");
        }
        main += "}\n}\n";

        let source = |(number, file): (usize, &File)| {
            let mut text = "typedef unsigned u32;\n".to_owned();
            text += &match file.is_cxx {
                true => format!("extern \"C\" {{\n{declarations}}}\n"),
                false => declarations.clone(),
            };
            text += "static u32 mix(u32 x) { return (x ^ x >> 7) * 2654435761u + EDIT; }\n";
            text += &format!("{}u32 run{number}(u32 x) {{\n", file.text);
            for Entry { name, .. } in self.entries.iter().filter(|entry| entry.file == number) {
                text += &format!("x = mix(x + {name}(x)); printf(\"%s %u\\n\", \"{name}\", x);\n");
            }
            text += "return x;\n}\n";
            text += if number == 0 { &main } else { "" };
            Source {
                is_cxx: file.is_cxx,
                text,
            }
        };
        self.files.iter().enumerate().map(source).collect()
    }
}
