//! What a package says of itself: the things that others can use, with their comments, parameters and fields.

mod records;
mod writer;

use crate::Inference;

#[derive(Clone, Debug, Default)]
pub struct Manual {
    pub hooks: Vec<Topic>,
    pub events: Vec<Topic>,
    /// What a game or a mod exposes.
    pub exposed: Vec<Topic>,
    pub files: Vec<FileManual>,
    /// The records that the topics pass, each once.
    pub records: Vec<RecordManual>,
}

#[derive(Clone, Debug, Default)]
pub struct FileManual {
    /// As `use` names it.
    pub name: String,
    pub is_own: bool,
    pub comment: String,
    pub functions: Vec<Topic>,
    /// The rest of its top-level names.
    pub variables: Vec<Topic>,
    /// The members of what it returns.
    pub exports: Vec<Topic>,
}

/// A hook, an event, a function, a variable, a parameter or a field.
#[derive(Clone, Debug, Default)]
pub struct Topic {
    pub name: String,
    pub comment: String,
    /// A file, a colon and a line; empty if it is written in none.
    pub place: String,
    /// Present if it can be called.
    pub parameters: Option<Vec<Topic>>,
    /// What it holds, or what a call of it gives.
    pub value: Sort,
    pub is_var: bool,
}

/// What inference knows of a value.
#[derive(Clone, Debug, Default)]
pub struct Sort {
    /// As in "a number or null"; empty if nothing is known.
    pub words: String,
    /// The place among [`Manual::records`] of the record that it is, or that its elements are.
    pub record: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct RecordManual {
    /// That of the first parameter or field which was found to hold it, with a number if another has that name.
    pub name: String,
    pub fields: Vec<Topic>,
}

impl Inference<'_> {
    /// Of the program's game if it has one, and otherwise of its first package.
    pub fn manual(&self) -> Manual {
        writer::Writer::new(&self.flow).write()
    }
}

impl Topic {
    /// As in `strike(foe, amount)`.
    pub fn signature(&self) -> String {
        match &self.parameters {
            Some(_) => format!("{}({})", self.name, self.parameter_list()),
            None if self.is_var => format!("var {}", self.name),
            None => self.name.clone(),
        }
    }

    pub fn parameter_list(&self) -> String {
        Vec::from_iter(self.parameters.iter().flatten().map(|parameter| parameter.name.as_str())).join(", ")
    }

    /// Its parameters and its own value, each with what is known of it.
    pub fn parts(&self) -> impl Iterator<Item = (&str, &Sort)> {
        let own = (if self.parameters.is_some() { "gives" } else { "holds" }, &self.value);
        let parameters = self.parameters.iter().flatten().map(|parameter| (parameter.name.as_str(), &parameter.value));
        parameters.chain([own]).filter(|(_, sort)| !sort.words.is_empty())
    }
}

impl Manual {
    /// The function that `$inside.hook` would wrap.
    pub fn function(&self, name: &str) -> Option<&Topic> {
        let (file, function) = name.rsplit_once(':')?;
        self.files.iter().find(|known| known.name == file)?.functions.iter().find(|known| known.name == function)
    }

    /// A line for each of a topic's parts, with the names of a record's fields.
    pub fn lines_on(&self, topic: &Topic) -> Vec<String> {
        let line = |(name, sort): (&str, &Sort)| {
            let fields = sort.record.iter().flat_map(|&record| &self.records[record].fields);
            match Vec::from_iter(fields.map(|field| field.name.as_str())).join(", ") {
                fields if fields.is_empty() => format!("{name}: {}", sort.words),
                fields => format!("{name}: {} {{{fields}}}", sort.words),
            }
        };
        topic.parts().map(line).collect()
    }
}
