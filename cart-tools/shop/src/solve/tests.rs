use super::*;
use proptest::prelude::*;

const NAMES: [&str; 4] = ["a", "b", "c", "d"];
const VERSIONS: usize = 3;

fn release(name: &str, major: usize, ties: Ties) -> Rc<Release<()>> {
    let version = Version::new(major as u64, 0, 0);
    let game = Some("game".to_owned());
    Rc::new(Release { name: name.to_owned(), version, game, ties: Some(ties), barred: None, whence: () })
}

fn solve_among(releases: &[Rc<Release<()>>], goals: &[&str]) -> Result<Vec<Rc<Release<()>>>, String> {
    let supply = |name: &str, _: Option<&Release<()>>| {
        let named = releases.iter().filter(|release| release.name == name).cloned().map(Some);
        Ok(if name == "game" { vec![None] } else { named.collect() })
    };
    let goals: Vec<String> = goals.iter().map(ToString::to_string).collect();
    let chosen = solve(&goals, None, &supply).unwrap().chosen?;
    Ok(chosen.into_values().filter_map(|(_, choice)| choice).collect())
}

fn loads(set: &[Rc<Release<()>>]) -> bool {
    let find = |name: &str| set.iter().find(|release| release.name == name);
    let is_content = |release: &Rc<Release<()>>| {
        let Ties { requires, conflicts, .. } = release.ties.as_ref().unwrap();
        let is_met = |(name, range): (&String, &semver::VersionReq)| {
            *name != release.name && find(name).is_some_and(|other| range.matches(&other.version))
        };
        requires.iter().all(is_met) && conflicts.iter().all(|rival| *rival == release.name || find(rival).is_none())
    };
    find("a").is_some() && find("b").is_some() && set.iter().all(is_content)
}

fn any_ties() -> impl Strategy<Value = Ties> {
    let name = || prop::sample::select(&NAMES[..]).prop_map(str::to_owned);
    let range = "(\\^|>=|<)[1-3]".prop_map(|range| range.parse().unwrap());
    (prop::collection::btree_map(name(), range, 0..3), prop::option::weighted(0.2, name()))
        .prop_map(|(requires, rival)| Ties { requires, conflicts: Vec::from_iter(rival), ..Ties::default() })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(20), ..ProptestConfig::default() })]

    #[test]
    fn it_agrees_with_trying_every_set(ties in prop::collection::vec(any_ties(), NAMES.len() * VERSIONS)) {
        let releases: Vec<_> =
            (0..).zip(ties).map(|(at, ties)| release(NAMES[at / VERSIONS], VERSIONS - at % VERSIONS, ties)).collect();
        let mut sets = vec![Vec::new()];
        for versions in releases.chunks(VERSIONS) {
            let with = |set: &Vec<_>| versions.iter().map(|one| [&set[..], std::slice::from_ref(one)].concat()).collect::<Vec<_>>();
            sets.extend(sets.iter().flat_map(with).collect::<Vec<_>>());
        }
        let newest = sets.iter().filter(|set| loads(set)).map(|set| set[0].version.clone()).max();
        match solve_among(&releases, &["a", "b"]) {
            Ok(set) => prop_assert!(loads(&set) && Some(&set[0].version) == newest.as_ref()),
            Err(why) => prop_assert!(newest.is_none() && (why.contains("requires") || why.contains("conflicts")), "{}", why),
        }
    }
}

#[test]
fn a_long_chain_that_breaks_is_still_one_short_sentence() {
    let link = |at: usize| {
        let requires = [(format!("m{}", at + 1), semver::VersionReq::STAR)].into();
        release(&format!("m{at}"), 1, Ties { requires, ..Ties::default() })
    };
    assert_eq!(
        solve_among(&(0..500).map(link).collect::<Vec<_>>(), &["m0"]).err().unwrap(),
        "m0 1.0.0 requires m1, m1 1.0.0 requires m2, m2 1.0.0 requires m3, and so on through 496 more, \
         and m499 1.0.0 requires m500, which no index offers"
    );
}
