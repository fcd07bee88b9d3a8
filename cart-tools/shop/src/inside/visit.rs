//! What a mod wants of its game's inside, and the gate's verdict on that.

use super::{Authority, VISIT, read_note};
use crate::build::{Ceiling, Refusal, advise_grants};
use crate::failure::{Failure, Result};
use sandpit_cart::{Cart, Identity, Role};
use sandpit_compiler::{GameNames, Wish};
use sandpit_report::{Diagnostic, Place};
use serde::{Deserialize, Serialize};

/// Nobody reads past the first screenful, and each error looks through the game for a suggestion.
const MAX_ERRORS: usize = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Visit {
    pub claimants: Vec<Claimant>,
    pub named: Vec<Named>,
}

/// The mod, or a dependency of it, that claims `$inside`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claimant {
    pub package: String,
    /// Of its first claim. A dependency's file has its package before it.
    pub place: Place,
    pub is_own: bool,
    pub chain: Vec<String>,
    pub holds: Authority,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Named {
    pub file: String,
    pub name: String,
    pub wish: Wish,
    pub place: Place,
    pub is_own: bool,
}

/// `label` is what messages put before one of the mod's own files.
fn labelled(place: &Place, is_own: bool, label: &str) -> Place {
    Place { file: format!("{}{}", if is_own { label } else { "" }, place.file), ..place.clone() }
}

impl Visit {
    pub fn of_realization(cart: &Cart) -> Self {
        read_note(cart, VISIT).unwrap_or_default()
    }

    pub fn verdict(&self, visitor: &Identity, label: &str, game: &Ceiling) -> Result<()> {
        let refusals = self.refusals(visitor, label, game).into_iter().map(|refusal| refusal.diagnostic);
        Failure::unless_clean(Failure::REFUSED, refusals.collect())?;
        Failure::unless_clean(Failure::BAD_INPUT, self.errors(label, game)).map(drop)
    }

    pub fn refusals(&self, visitor: &Identity, label: &str, game: &Ceiling) -> Vec<Refusal> {
        self.claimants.iter().flat_map(|claimant| claimant.refusals(visitor, label, game)).collect()
    }

    /// The names that the game does not have.
    pub fn errors(&self, label: &str, game: &Ceiling) -> Vec<Diagnostic> {
        if self.named.is_empty() {
            return Vec::new();
        }
        let mut names = GameNames::new(&game.game);
        game.interior.files.iter().for_each(|(name, file)| names.add(name, file.text(), file.listed.is_elsewhere));
        let error = |Named { file, name, wish, place, is_own }: &Named| {
            Some(names.error(file, name, *wish)?.at(labelled(place, *is_own, label)))
        };
        self.named.iter().filter_map(error).take(MAX_ERRORS).collect()
    }
}

impl Claimant {
    fn refusals(&self, visitor: &Identity, label: &str, game: &Ceiling) -> Vec<Refusal> {
        let name = &game.game;
        let interior = &game.interior;
        let refusal = |why: String, grants: Vec<String>, help: Option<String>| {
            let error = Diagnostic::error(format!("{} asks for $inside, {why}", self.package))
                .at(labelled(&self.place, self.is_own, label))
                .note(format!("import chain: {}", self.chain.join(" -> ")))
                .maybe_help(help);
            Refusal {
                endowment: "$inside".to_owned(),
                package: self.package.clone(),
                file: self.place.file.clone(),
                line: self.place.line,
                chain: self.chain.clone(),
                diagnostic: advise_grants(error, Role::Mod, visitor, &grants),
                grants,
            }
        };
        if let Some((why, help)) = game.closed_to_inside() {
            return vec![refusal(why, Vec::new(), Some(help))];
        }
        let mut refusals = Vec::new();
        let lacking = Vec::from_iter(self.holds.lacks(&interior.authority, &interior.home));
        if !lacking.is_empty() {
            let why = format!("and so must hold all that {name} does: it lacks {}", lacking.join(" "));
            refusals.push(match lacking.iter().find(|grant| !game.allows(grant)) {
                Some(grant) => refusal(why, Vec::new(), Some(format!("{name} does not allow its mods {grant}"))),
                None if self.is_own => refusal(why, lacking, None),
                None => {
                    let mut refusal = refusal(why, lacking, None);
                    let note = "a dependency needs that in its `grant` at every step too";
                    refusal.diagnostic = refusal.diagnostic.note(note);
                    refusal
                }
            });
        }
        if self.holds.clearance < interior.authority.clearance {
            let why = format!("and so must hold all that {name} does: it lacks the clearance \"private\"");
            let help = format!("write `clearance = \"private\"` under [mod.named.{}] in the policy", visitor.name);
            refusals.push(refusal(why, Vec::new(), Some(help)));
        }
        refusals
    }
}
