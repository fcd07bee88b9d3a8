//! Checks what a mod names with `$inside` against a game's sources, for the build and for an editor.

use crate::{Wish, named_functions, top_level_names};
use sandpit_report::{Diagnostic, did_you_mean, suggest};
use sandpit_syntax::Kind;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

pub struct GameNames<'a> {
    game: &'a str,
    files: BTreeMap<&'a str, File<'a>>,
}

/// It is parsed when it is first asked about.
struct File<'a> {
    text: &'a str,
    is_elsewhere: bool,
    outline: OnceCell<Outline>,
}

struct Outline {
    functions: BTreeSet<String>,
    /// The top-level names, each with whether it is a `var`.
    names: BTreeMap<String, bool>,
    /// The functions that a record holds under another name, as in `{length: size}`.
    renamed: BTreeMap<String, String>,
}

impl File<'_> {
    fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| {
            let tree = sandpit_syntax::parse("", self.text);
            let functions: BTreeSet<String> = named_functions(&tree).into_iter().map(|it| it.name).collect();
            let renamed = tree.nodes().filter_map(|(_, node)| {
                let Kind::Field { key, value } = node.kind else { return None };
                let (Kind::Text(key), Kind::Name(value)) = (tree[key].kind, tree[value].kind) else { return None };
                functions.contains(&tree[value]).then(|| (tree[key].to_owned(), tree[value].to_owned()))
            });
            let names = top_level_names(&tree).into_iter().map(|it| (it.name.to_owned(), it.is_var)).collect();
            Outline { renamed: renamed.collect(), functions, names }
        })
    }
}

impl<'a> GameNames<'a> {
    pub fn new(game: &'a str) -> Self {
        Self { game, files: BTreeMap::new() }
    }

    /// `is_elsewhere` says that only the game's children run the file.
    pub fn add(&mut self, name: &'a str, text: &'a str, is_elsewhere: bool) {
        self.files.insert(name, File { text, is_elsewhere, outline: OnceCell::new() });
    }

    /// Why a mod cannot have its wish, if it cannot.
    pub fn error(&self, file_name: &str, name: &str, wish: Wish) -> Option<Diagnostic> {
        let game = self.game;
        let listing = format!("`sandpit doc {game}` lists all that can be named");
        let Some(file) = self.files.get(file_name) else {
            let error = Diagnostic::error(format!("{game} has no file `{file_name}`"));
            // What is read or assigned has a view, which has the error already.
            let is_first = !matches!(wish, Wish::Read | Wish::Assign);
            return is_first.then(|| error.help(self.nearest_file(file_name).unwrap_or(listing)));
        };
        let outline = file.outline();
        let not_a_var =
            || Diagnostic::error(format!("`{name}` in `{file_name}` is not a `var`, and cannot be assigned"));
        Some(match (wish, outline.names.get(name)) {
            (Wish::Wrap | Wish::Replace | Wish::View, _) if file.is_elsewhere => {
                Diagnostic::error(format!("{game} runs `{file_name}` only in another actor, where no mod can be"))
            }
            (Wish::Wrap | Wish::Replace, _) if !outline.functions.contains(name) => {
                Diagnostic::error(format!("{game} has no function `{name}` in `{file_name}`"))
                    .help(self.nearest_function(file_name, name).unwrap_or(listing))
            }
            (Wish::Read | Wish::Assign, None) => {
                let renamed = outline.renamed.get(name).map(|own| format!("did you mean `{own}`?"));
                Diagnostic::error(format!("{game} has no `{name}` at the top of `{file_name}`"))
                    .help(renamed.or_else(|| did_you_mean(name, outline.names.keys())).unwrap_or(listing))
            }
            (Wish::Assign, Some(false)) if outline.functions.contains(name) => {
                not_a_var().help(format!("wrap it: $inside.hook(\"{file_name}:{name}\", next => next())"))
            }
            (Wish::Assign, Some(false)) => not_a_var().help("wrap the functions that use it"),
            _ => return None,
        })
    }

    fn nearest_file(&self, name: &str) -> Option<String> {
        let bare = name.trim_end_matches(".cm").trim_end_matches(".ce");
        let moved = || self.files.keys().find(|known| known.rsplit('/').next() == bare.rsplit('/').next());
        let nearest = self.files.get_key_value(bare).map(|(known, _)| known).or_else(moved);
        nearest.or_else(|| suggest(bare, self.files.keys())).map(|known| format!("did you mean `{known}`?"))
    }

    /// One that is nested otherwise, renamed or spelt alike in the same file, or else one that has moved to another.
    fn nearest_function(&self, file_name: &str, name: &str) -> Option<String> {
        let Outline { functions, renamed, .. } = self.files[file_name].outline();
        let last_part = name.rsplit('.').next().unwrap_or(name);
        let nested = functions.iter().find(|known| known.rsplit('.').next() == Some(last_part));
        let here = nested.or_else(|| renamed.get(last_part)).or_else(|| suggest(name, functions));
        let moved = || {
            let has_it = |(_, file): &(_, &File)| !file.is_elsewhere && file.outline().functions.contains(name);
            self.files.iter().find(has_it).map(|(&other, _)| (other, name))
        };
        let (file, function) = here.map(|function| (file_name, function.as_str())).or_else(moved)?;
        Some(format!("did you mean `{file}:{function}`?"))
    }
}
