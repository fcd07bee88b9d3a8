//! An index as a plain web page. It has no script, and its policy lets none run.

use crate::mounts::{Listing, Listings};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sandpit_report::harmless;
use std::collections::BTreeMap;
use std::sync::Arc;

const GENERATOR: &str = "sandpit publish";
const POLICY: &str = "default-src 'none'; img-src 'self' file:; style-src 'unsafe-inline'";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Whether a page was written by [`page`], and so may be written over.
pub fn is_ours(page: &[u8]) -> bool {
    String::from_utf8_lossy(page).contains(&html! { meta name="generator" content=(GENERATOR); }.0)
}

pub fn page(listings: &Listings) -> String {
    let mut sections: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for versions in listings.by_package() {
        sections.entry((versions[0].library, versions[0].game.as_deref())).or_default().push(versions);
    }
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="generator" content=(GENERATOR);
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "Games and mods for Sandpit" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { "Games and mods for Sandpit" }
                p {
                    "In Sandpit choose Browse, then Indexes, and add this page's address. Or run "
                    code { "sandpit mount add NAME ADDRESS --allow locators" } "."
                }
                @for (&(is_library, game), packages) in &sections {
                    h2 {
                        @match game {
                            Some(game) => { "Mods for " (harmless(game)) }
                            None if is_library => "Libraries",
                            None => "Games",
                        }
                    }
                    @for versions in packages { (package(versions)) }
                }
            }
        }
    };
    page.into_string()
}

fn link(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED).to_string()
}

fn package(versions: &[Arc<Listing>]) -> Markup {
    let newest = &versions[0];
    let ties = newest.ties.clone().unwrap_or_default();
    let requires = ties.requirements();
    let claims = newest.claims.iter().flatten().map(|claim| match crate::plain_words(claim) {
        Some(words) => format!("{words} ({claim})"),
        None => claim.clone(),
    });
    let providers = newest.native_providers.iter().map(|name| format!("load the native library {name}"));
    let facts = [
        ("By", newest.authors.join(", ")),
        ("Needs", ties.api.iter().map(|api| format!("api {api}")).chain(requires).collect::<Vec<_>>().join(", ")),
        ("Conflicts with", ties.conflicts.join(", ")),
        ("It may", claims.chain(providers).collect::<Vec<_>>().join("; ")),
    ];
    html! {
        article id=(newest.package) {
            @match &newest.cover {
                Some(cover) => { img.cover src=(link(cover)) alt="" loading="lazy"; }
                None => { div.cover {} }
            }
            div {
                h3 { (harmless(newest.title())) " " small { (newest.package) " " (newest.version.to_string()) } }
                p { (harmless(&newest.description)) }
                dl {
                    @for (name, fact) in facts.iter().filter(|(_, fact)| !fact.is_empty()) {
                        dt { (name) } dd { (harmless(fact)) }
                    }
                    dt { "Download" }
                    dd {
                        @for listing in versions {
                            a href=[listing.file.as_deref().map(link)] download { (listing.version.to_string()) } " "
                        }
                    }
                }
                @if !newest.changelog.is_empty() {
                    details { summary { "Changelog" } pre { (harmless(&newest.changelog)) } }
                }
            }
        }
    }
}
