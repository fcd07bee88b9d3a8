//! What a mod's game says of itself, for the names that the mod gives to `$game` and `$inside`.

use crate::Document;
use crate::manual::Description;
use sandpit_compiler::GameNames;
use sandpit_infer::{Manual, Program, Topic};
use sandpit_report::Diagnostic;
use sandpit_syntax::{Kind, NodeId};

impl Document<'_> {
    /// Each name that `callee` could be given first, if it is one of the calls that name something of the game's.
    pub(crate) fn game_names(&self, callee: NodeId) -> Option<Vec<(String, Description)>> {
        let Kind::Member { object, name } = self.tree[callee].kind else { return None };
        let call = (self.tree.source(self.tree[object].span), &self.tree[name]);
        if !matches!(call, ("$game", "hook" | "on") | ("$inside", "hook" | "view")) {
            return None;
        }
        let (manual, program) = self.infer(|inference, _| inference.manual());
        program.game?;
        let described = |prefix: &str, topic: &Topic| (format!("{prefix}{}", topic.name), entry_of(&manual, topic));
        Some(match call {
            ("$game", "hook") => {
                let built_in = ["update", "draw"].map(|name| {
                    let documentation =
                        format!("Every game has this hook. It is the `{name}` that `$frame` was given.");
                    (name.to_owned(), Description { signature: format!("{name}()"), documentation })
                });
                manual.hooks.iter().map(|hook| described("", hook)).chain(built_in).collect()
            }
            ("$game", _) => manual.events.iter().map(|event| described("", event)).collect(),
            (_, "hook") => {
                let functions = manual.files.iter().flat_map(|file| file.functions.iter().map(move |it| (file, it)));
                functions.map(|(file, function)| described(&format!("{}:", file.name), function)).collect()
            }
            _ => {
                let entry = |name: &String, comment: &String| Description {
                    signature: name.clone(),
                    documentation: comment.clone(),
                };
                manual.files.iter().map(|file| (file.name.clone(), entry(&file.name, &file.comment))).collect()
            }
        })
    }

    /// What the game says of the name at `offset`, if that is the first argument of such a call.
    pub(crate) fn game_name_at(&self, offset: usize) -> Option<(NodeId, Description)> {
        let tree = &self.tree;
        let literal = self.node_at(offset, |kind| matches!(kind, Kind::Text(_)))?;
        let Kind::Text(name) = tree[literal].kind else { return None };
        let callee = tree.nodes().find_map(|(_, node)| match node.kind {
            Kind::Call { callee, arguments } if tree[arguments].first() == Some(&literal) => Some(callee),
            _ => None,
        })?;
        self.game_names(callee)?.into_iter().find(|(known, _)| *known == tree[name]).map(|(_, entry)| (literal, entry))
    }

    /// The errors that a build would give for what this text names with `$inside`.
    pub(crate) fn misnamed(&self, program: &Program) -> Vec<Diagnostic> {
        let Some(game) = program.game else { return Vec::new() };
        let mut names = GameNames::new(&program.packages[game].name);
        for source in &program.sources {
            source.name.iter().for_each(|name| names.add(name, &source.text, false));
        }
        let errors = self.analysis.facts.reaches.iter().filter_map(|reach| {
            let error = names.error(&reach.file, &reach.name, reach.wish)?;
            Some(error.at(self.tree.file.place(reach.span.start as usize..reach.span.end as usize)))
        });
        errors.take(sandpit_syntax::MAX_ERRORS).collect()
    }
}

fn entry_of(manual: &Manual, topic: &Topic) -> Description {
    let parts: String = manual.lines_on(topic).iter().map(|line| format!("\n- {line}")).collect();
    Description { signature: topic.signature(), documentation: format!("{}\n{parts}", topic.comment).trim().to_owned() }
}
