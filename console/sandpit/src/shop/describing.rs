//! Prints what a game's source says of the things that it opens to mods.

use super::terminal::say;
use sandpit_shop::{Manual, Topic};
use std::collections::{BTreeMap, BTreeSet};

const LINE_LENGTH: usize = 88;

/// Puts words on lines that fit a terminal, with `gap` between them.
pub fn wrap(words: impl IntoIterator<Item = impl AsRef<str>>, gap: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut().filter(|line| line.len() + word.as_ref().len() < LINE_LENGTH) {
            Some(line) => *line += &format!("{gap}{}", word.as_ref()),
            None => lines.push(word.as_ref().to_owned()),
        }
    }
    lines
}

fn indented(words: &str) {
    wrap(words.split_whitespace(), " ").iter().for_each(|line| say!("      {line}"));
}

pub struct Described<'m> {
    manual: &'m Manual,
    /// The records that have been mentioned, whose fields are printed once at the end.
    records: BTreeSet<usize>,
}

impl<'m> Described<'m> {
    pub fn new(manual: &'m Manual) -> Self {
        Self { manual, records: BTreeSet::new() }
    }

    /// `names` are what the running game has, each with a remark. One that the source does not show stands alone.
    pub fn section(&mut self, title: &str, topics: &[Topic], names: impl ExactSizeIterator<Item = (String, String)>) {
        say!("{title}:{}", if names.len() == 0 { " none" } else { "" });
        let topics: BTreeMap<&String, &Topic> = topics.iter().map(|topic| (&topic.name, topic)).collect();
        for (name, remark) in names {
            match topics.get(&name) {
                Some(topic) => self.topic("", topic, &remark),
                None => say!("{}", format!("  {name}  {remark}").trim_end()),
            }
        }
    }

    fn topic(&mut self, prefix: &str, topic: &Topic, remark: &str) {
        say!("{}", format!("  {prefix}{}  {remark}", topic.signature()).trim_end());
        indented(&topic.comment);
        let parts = topic.parts().map(|(name, sort)| {
            self.records.extend(sort.record);
            let record = sort.record.map(|record| format!(" [{}]", self.manual.records[record].name));
            format!("{name}: {}{}", sort.words, record.unwrap_or_default())
        });
        indented(&Vec::from_iter(parts).join("; "));
    }

    /// Prints what mods have `reached`, with what they did to each, and all of the file that is `wanted`.
    pub fn inside(&mut self, wanted: Option<&str>, reached: BTreeMap<&str, String>) {
        let hint = "no mod names anything; --inside lists what can be named";
        say!("inside:{}", if reached.is_empty() && wanted.is_none() { format!(" {hint}") } else { String::new() });
        for file in &self.manual.files {
            let is_wanted = wanted.is_some_and(|wanted| wanted.is_empty() || wanted == file.name);
            let remark = |name: &str| reached.get(name).map(String::as_str).or(is_wanted.then_some(""));
            if let Some(remark) = remark(&file.name) {
                say!("{}", format!("  {}  {remark}", file.name).trim_end());
                indented(&file.comment);
            }
            let prefix = format!("{}:", file.name);
            for topic in file.variables.iter().chain(&file.functions) {
                // The prefix stands where `var` would.
                let plain = Topic { is_var: false, ..topic.clone() };
                let var = if topic.is_var { "a var  " } else { "" };
                remark(&format!("{prefix}{}", topic.name))
                    .inspect(|it| self.topic(&prefix, &plain, &format!("{var}{it}")));
            }
        }
    }

    pub fn records(self) {
        if !self.records.is_empty() {
            say!("records:");
        }
        for record in self.records.into_iter().map(|place| &self.manual.records[place]) {
            say!("  [{}]", record.name);
            indented(&Vec::from_iter(record.fields.iter().map(|field| field.name.as_str())).join(", "));
        }
    }
}
