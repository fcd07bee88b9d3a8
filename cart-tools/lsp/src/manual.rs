//! What the declarations say of a built-in, in the words that an editor shows.

use sandpit_compiler::builtins::Owner;
use sandpit_format::declarations::{Declaration, Form};

/// A thing as it is written, with a description in Markdown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Description {
    pub signature: String,
    pub documentation: String,
}

impl Description {
    /// `owner` is the module, endowment or class through which it is reached; empty for a global.
    pub fn of(declaration: &Declaration, owner: &str) -> Self {
        let member = declaration.member();
        let dot = if owner.is_empty() || member.is_empty() { "" } else { "." };
        let mut signature = [owner, dot, member].concat();
        if matches!(declaration.form, Form::Function | Form::Method) {
            let parameters = declaration.arguments().iter().map(|parameter| match parameter.kind {
                "Rest" => format!("{}…", parameter.name),
                kind if kind.starts_with("Option") => format!("{}?", parameter.name),
                _ => parameter.name.to_owned(),
            });
            signature += &format!("({})", parameters.collect::<Vec<_>>().join(", "));
        }
        let lines = declaration.doc.lines().map(|line| line.strip_prefix(' ').unwrap_or(line));
        Self { signature, documentation: lines.collect::<Vec<_>>().join("\n") }
    }

    /// An endowment or a module as a whole.
    pub fn of_owner(owner: Owner) -> Self {
        if let Some(only) = owner.itself().or_else(|| owner.member("*")) {
            return Self::of(only.declaration, owner.name());
        }
        let members: Vec<_> = owner.members().map(|member| format!("`{}`", member.declaration.member())).collect();
        Self { signature: owner.name().to_owned(), documentation: format!("It offers {}.", members.join(", ")) }
    }

    pub fn of_use() -> Self {
        let documentation = "The value of a module: a file of this package, a dependency, or a standard module.";
        Self { signature: "use(name)".to_owned(), documentation: documentation.to_owned() }
    }

    /// Puts what inference knows of a value before the author's own words.
    pub fn typed(mut self, description: Option<String>) -> Self {
        if let Some(description) = description.filter(|description| !description.starts_with("a function")) {
            self.documentation = format!("It is {description}.\n\n{}", self.documentation).trim_end().to_owned();
        }
        self
    }

    pub fn markdown(&self) -> String {
        format!("```pit\n{}\n```\n{}", self.signature, self.documentation)
    }
}
