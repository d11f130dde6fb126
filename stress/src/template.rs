//! The templates that random programs are put together from.
//!
//! | Text | Meaning |
//! |---|---|
//! | `//= PURPOSE` | starts a template |
//! | `//- file`, `other`, `maybe`, `every` | starts a part, for a [`Place`] |
//! | `<[a|b]>` | one of these texts |
//! | `@Name` | a name that is unique in the program |
//! | `@name` | a name for a static, which other files are likely to have too |
//! | `@Entry…`, `@entry…` | a function from `u32` to `u32`, for `main` and later templates to call |
//! | `CALL` | such a function of an earlier template |
//! | `NUMBER`, `UNIQUE` | any number, and a constructor's priority |
//! | `ATTRIBUTES`, `VISIBILITY` | attributes that do not change what the program does |
//! | `EDIT` | a number that changes when the file is edited |

use fastrand::Rng;

/// The files that a part goes to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Any one.
    File,
    /// One that has none of the earlier parts.
    Other,
    /// Such a one, or none.
    Maybe,
    /// All in its language, as a header would.
    Every,
}

pub struct Template {
    pub is_cxx: bool,
    pub parts: Vec<(Place, &'static str)>,
}

pub fn all() -> Vec<Template> {
    let languages = [
        (false, include_str!("../templates/c.txt")),
        (true, include_str!("../templates/cxx.txt")),
    ];
    let templates = languages.into_iter().flat_map(|(is_cxx, text)| {
        text.split("//= ").skip(1).map(move |template| Template {
            is_cxx,
            parts: template.split("//- ").skip(1).map(part).collect(),
        })
    });
    templates.collect()
}

fn part(text: &'static str) -> (Place, &'static str) {
    match text.split_once('\n') {
        Some(("file", body)) => (Place::File, body),
        Some(("other", body)) => (Place::Other, body),
        Some(("maybe", body)) => (Place::Maybe, body),
        Some(("every", body)) => (Place::Every, body),
        _ => panic!("a template's part has no place: {text}"),
    }
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Makes the choices that must be the same in every copy of a part.
pub fn choose(rng: &mut Rng, text: &str) -> String {
    let mut pieces = text.split("<[");
    let mut chosen = pieces.next().unwrap_or_default().to_owned();
    for (choices, after) in pieces.filter_map(|piece| piece.split_once("]>")) {
        chosen += pick(rng, &choices.split('|').collect::<Vec<_>>());
        chosen += after;
    }
    let chosen = replace_each(&chosen, "NUMBER", |_| rng.u32(2..1000).to_string());
    let chosen = replace_each(&chosen, "VISIBILITY", |_| {
        let visibility = pick(rng, &["default", "hidden"]);
        format!("__attribute__((visibility(\"{visibility}\")))")
    });
    replace_each(&chosen, "ATTRIBUTES", |_| {
        // Mostly `noinline`, as only functions that remain can be parted.
        let choices = [
            "",
            "noinline",
            "noinline",
            "noinline",
            "noinline, cold",
            "noinline, optnone",
            "noinline, visibility(\"hidden\")",
            "noinline, visibility(\"protected\")",
            "noinline, section(\".text.placed\")",
        ];
        format!("__attribute__(({}))", pick(rng, &choices))
    })
}

/// Replaces each `marker`, with the word that follows it, by what `new` makes of that word.
pub fn replace_each(text: &str, marker: &str, mut new: impl FnMut(&str) -> String) -> String {
    let mut pieces = text.split(marker);
    let mut replaced = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let after = piece.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
        replaced += &new(&piece[..piece.len() - after.len()]);
        replaced += after;
    }
    replaced
}
