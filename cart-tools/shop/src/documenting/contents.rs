//! What a package's manual says, and in what order.

use super::Documentation;
use super::blocks::{Block, Line, Span, code, prose, text};
use sandpit_cart::{AssetKind, Cart, PackageId};
use sandpit_infer::{FileManual, Manual, Sort, Topic};
use serde_json::Value;
use std::collections::BTreeSet;

/// Of a larger data file, only the start is shown.
const MOST_DATA_BYTES: usize = 32 << 10;

struct Contents<'a> {
    manual: &'a Manual,
    blocks: Vec<Block>,
    /// The records that something links to.
    linked: BTreeSet<usize>,
}

pub fn of(documentation: &Documentation) -> Vec<Block> {
    let Documentation { manifest, summary, assets, manual, .. } = documentation;
    let mut contents = Contents { manual, blocks: Vec::new(), linked: BTreeSet::new() };
    contents.introduction(documentation);
    contents.claims(&summary.claims, &summary.native_providers);
    let name = &manifest.name;
    let own_files = manual.files.iter().filter(|file| file.is_own);
    if manifest.modifies.is_some() {
        let usage = format!(
            "A mod that names this one under `requires` or `optional` reaches these as `$game.mod(\"{name}\")`."
        );
        contents.topics("Exposed", &usage, &manual.exposed);
    } else if documentation.is_library {
        contents.section("Modules", "What `use` gives of each.");
        own_files.filter(|file| !file.name.starts_with("internal/")).for_each(|file| contents.module(file));
    } else if !summary.sealed {
        let usage = "Wrap one with `$game.hook(name, (next, …) => …)`. Every game also has `update` and `draw`.";
        contents.topics("Hooks", usage, &manual.hooks);
        contents.topics("Events", "Listen with `$game.on(name, listener)`.", &manual.events);
        contents.topics("Exposed", "These are the members of `$game.api`.", &manual.exposed);
        if documentation.allows_inside {
            let usage = "A mod with `$inside` can wrap each function with `$inside.hook(name, wrapper)`, and reach the names at \
                the top of each file with `$inside.view(file)`. The game does not promise to keep them.";
            contents.section("Inside", usage);
            manual.files.iter().for_each(|file| contents.file(file));
        }
    }
    contents.records();
    assets.iter().for_each(|assets| contents.assets(assets));
    contents.blocks
}

fn listed<'n>(names: impl IntoIterator<Item = &'n str>) -> Line {
    names.into_iter().flat_map(|name| [text(", "), code(name)]).skip(1).collect()
}

impl Contents<'_> {
    fn paragraph(&mut self, words: &str) {
        self.blocks.extend((!words.is_empty()).then(|| Block::Paragraph(prose(words))));
    }

    fn section(&mut self, title: &str, usage: &str) {
        self.blocks.push(Block::Heading(2, vec![text(title)], Some(title.to_lowercase())));
        self.paragraph(usage);
    }

    fn introduction(&mut self, Documentation { manifest, summary, is_library, allows_inside, .. }: &Documentation) {
        let name = &manifest.name;
        let version = &manifest.version;
        self.blocks.push(Block::Heading(1, vec![text(&manifest.title)], None));
        self.paragraph(&manifest.description);
        let api = manifest.mods.api.as_ref().map(|api| format!(", with api {api}")).unwrap_or_default();
        self.paragraph(&match &manifest.modifies {
            Some(table) => format!("`{name}` {version} is a mod of `{}`.", table.game),
            None if *is_library => format!("`{name}` {version} is a library."),
            None if summary.sealed => format!("`{name}` {version} is a game. It is sealed, and takes no mods."),
            None if *allows_inside => format!("`{name}` {version} is a game{api}."),
            None => format!("`{name}` {version} is a game{api}. It does not allow its mods `$inside`."),
        });
    }

    fn claims(&mut self, claims: &[String], providers: &[String]) {
        let all = claims.iter().cloned().chain(providers.iter().map(|_| "native".to_owned()).take(1));
        let row = |claim: String| vec![vec![code(&claim)], vec![text(crate::plain_words(&claim).unwrap_or_default())]];
        let rows: Vec<_> = all.map(row).collect();
        self.section("Claims", if rows.is_empty() { "It claims nothing." } else { "" });
        self.blocks.extend((!rows.is_empty()).then_some(Block::Table(&["claim", "lets it"], rows)));
    }

    fn sort(&mut self, sort: &Sort) -> Line {
        let mut line = prose(&sort.words);
        if let Some(record) = sort.record {
            self.linked.insert(record);
            line.extend([text(": "), Span::Link(self.manual.records[record].name.clone(), format!("record-{record}"))]);
        }
        line
    }

    fn topic(&mut self, level: usize, prefix: &str, topic: &Topic) {
        let mut heading = vec![code(format!("{prefix}{}", topic.signature()))];
        heading.extend((prefix.is_empty() && !topic.place.is_empty()).then(|| text(format!(" {}", topic.place))));
        self.blocks.push(Block::Heading(level, heading, None));
        self.paragraph(&topic.comment);
        let mut parts = Vec::new();
        for (name, sort) in topic.parts() {
            let label =
                if std::ptr::eq(sort, &topic.value) { [text("It "), text(name)] } else { [code(name), text(" is")] };
            parts.push([&label[..], &[text(" ")], &self.sort(sort)].concat());
        }
        self.blocks.extend((!parts.is_empty()).then_some(Block::List(parts)));
    }

    fn topics(&mut self, title: &str, usage: &str, topics: &[Topic]) {
        self.section(title, usage);
        self.paragraph(if topics.is_empty() { "It declares none." } else { "" });
        topics.iter().for_each(|topic| self.topic(3, "", topic));
    }

    fn table<'t>(&mut self, heads: &'static [&'static str], topics: &'t [Topic]) {
        let mut above = "";
        let row = |topic: &'t Topic| {
            // The names on one line share its comment.
            let is_repeated = std::mem::replace(&mut above, &topic.comment) == topic.comment;
            let holds = if topic.parameters.is_some() { vec![text("a function")] } else { self.sort(&topic.value) };
            vec![vec![code(topic.signature())], holds, prose(if is_repeated { "" } else { &topic.comment })]
        };
        let rows: Vec<_> = topics.iter().map(row).collect();
        self.blocks.extend((!rows.is_empty()).then_some(Block::Table(heads, rows)));
    }

    fn file_heading(&mut self, file: &FileManual) {
        self.blocks.push(Block::Heading(3, vec![code(&file.name)], None));
        self.paragraph(&file.comment);
    }

    fn module(&mut self, file: &FileManual) {
        self.file_heading(file);
        file.exports.iter().for_each(|export| self.topic(4, "", export));
    }

    fn file(&mut self, file: &FileManual) {
        self.file_heading(file);
        self.table(&["name", "holds", "comment"], &file.variables);
        file.functions.iter().for_each(|function| self.topic(4, &format!("{}:", file.name), function));
    }

    fn records(&mut self) {
        if !self.linked.is_empty() {
            self.section(
                "Records",
                "Each has the fields that the code is seen to set, and not every one of them need be there.",
            );
        }
        let mut written = BTreeSet::new();
        while let Some(&place) = self.linked.difference(&written).next() {
            written.insert(place);
            let record = &self.manual.records[place];
            self.blocks.push(Block::Heading(3, vec![code(&record.name)], Some(format!("record-{place}"))));
            self.table(&["field", "holds", "comment"], &record.fields);
        }
    }

    fn assets(&mut self, cart: &Cart) {
        let of_kind = |kind| cart.assets(PackageId::ROOT).filter(move |(_, own)| *own == kind).map(|(name, _)| name);
        let rows = AssetKind::ALL.into_iter().filter(|&kind| of_kind(kind).next().is_some());
        let rows: Vec<_> = rows.map(|kind| vec![vec![text(kind.name())], listed(of_kind(kind))]).collect();
        if !rows.is_empty() {
            self.section("Assets", "");
            self.blocks.push(Block::Table(&["kind", "names"], rows));
        }
        // A sound patch is data too, but is listed as a sound.
        let data =
            of_kind(AssetKind::Data).filter(|name| cart.asset(PackageId::ROOT, name, AssetKind::Sound).is_none());
        for (at, name) in data.enumerate() {
            if at == 0 {
                self.section("Data", "Each as JSON, whatever form its file has.");
            }
            self.blocks.push(Block::Heading(3, vec![code(name)], None));
            self.data(&cart.asset(PackageId::ROOT, name, AssetKind::Data).map(|it| it.to_vec()).unwrap_or_default());
        }
    }

    fn data(&mut self, json: &[u8]) {
        let written = serde_json::from_slice::<Value>(json).map(|value| by_entry(&value)).unwrap_or_default();
        let shown = &written[..written.floor_char_boundary(MOST_DATA_BYTES)];
        self.blocks.push(Block::Json(shown.to_owned()));
        self.paragraph(if shown.len() < written.len() { "That is only the start of it." } else { "" });
    }
}

/// JSON with a line for each entry, which is how tables of foes and waves are best read.
fn by_entry(value: &Value) -> String {
    let lines = |entries: Vec<String>| entries.join(",\n  ");
    match value {
        Value::Object(entries) if !entries.is_empty() => {
            let entries = entries.iter().map(|(key, entry)| format!("{}: {entry}", Value::from(key.as_str())));
            format!("{{\n  {}\n}}", lines(entries.collect()))
        }
        Value::Array(entries) if !entries.is_empty() => {
            format!("[\n  {}\n]", lines(entries.iter().map(Value::to_string).collect()))
        }
        other => other.to_string(),
    }
}
