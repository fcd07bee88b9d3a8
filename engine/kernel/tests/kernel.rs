//! The kernel's promises, rule by rule and then over random sequences of calls.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sandpit_kernel::*;

struct Bench {
    kernel: Kernel,
    seconds: Arc<AtomicU32>,
}

impl Bench {
    fn new() -> Bench {
        let seconds = Arc::new(AtomicU32::new(0));
        let clock = seconds.clone();
        Bench { kernel: Kernel::new(Arc::new(move || clock.load(Ordering::Relaxed).into())), seconds }
    }

    fn mint(&self, kind: Kind, clearance: Clearance) -> Handle {
        self.kernel.mint(Terms::granted(kind, holder(), clearance)).unwrap()
    }

    fn files(&self) -> Handle {
        self.mint(Kind::Fs, Clearance::Public)
    }

    /// The kind of refusal that a use of `$fs` meets, or "allowed".
    fn verdict(&self, handle: Handle, right: Rights, path: &Path) -> &'static str {
        let permit = self.kernel.invoke(handle, Kind::Fs, right, Mark::CLEAN);
        permit.and_then(|permit| permit.scope_of(path)).map_or_else(|refusal| refusal.kind(), |_| "allowed")
    }

    fn reads(&self, handle: Handle, path: &str) -> &'static str {
        self.verdict(handle, Rights::READ, Path::new(path))
    }
}

fn holder() -> Arc<Holder> {
    Arc::new(Holder { package: "logger".into(), ..Holder::default() })
}

fn within(path: impl Into<PathBuf>) -> Narrowing {
    Narrowing { scope: Some(path.into()), ..Narrowing::default() }
}

fn lasting(seconds: f64) -> Narrowing {
    Narrowing { seconds: Some(seconds), ..Narrowing::default() }
}

#[test]
fn a_withheld_handle_is_refused_in_its_packages_name() {
    let bench = Bench::new();
    let handle = bench.kernel.mint(Terms::withheld(Kind::Fs, holder())).unwrap();
    let refusal = bench.kernel.invoke(handle, Kind::Fs, Rights::WRITE, Mark::CLEAN).err().unwrap();
    assert_eq!((refusal.kind(), refusal.capability()), ("capability", "$fs:write"));
    assert_eq!(refusal.package.as_deref(), Some("logger"));
}

#[test]
fn a_handle_works_only_as_its_own_kind() {
    let bench = Bench::new();
    for &held in Kind::ALL {
        let handle = bench.mint(held, Clearance::Public);
        assert_eq!(handle.kind(), held);
        for &wanted in Kind::ALL {
            assert_eq!(bench.kernel.invoke(handle, wanted, Rights::USE, Mark::CLEAN).is_ok(), held == wanted);
            assert!(bench.kernel.invoke(Handle::DEAD, wanted, Rights::NONE, Mark::CLEAN).is_err());
        }
    }
}

#[test]
fn scopes_match_whole_components() {
    let bench = Bench::new();
    let logs = bench.kernel.attenuate(bench.files(), &within("/game/logs")).unwrap();
    assert_eq!(bench.reads(logs, "/game/logs/a/../b"), "allowed");
    assert_eq!(bench.reads(logs, "/game/logs-old/b"), "capability");
    assert_eq!(bench.reads(logs, "/game/logs/../b"), "capability");
    assert!(bench.kernel.attenuate(logs, &within("/game")).is_err());
}

#[test]
fn expiry_reaches_descendants_and_survives_a_clock_wound_back() {
    let bench = Bench::new();
    let brief = bench.kernel.attenuate(bench.files(), &lasting(5.0)).unwrap();
    let child = bench.kernel.attenuate(brief, &lasting(100.0)).unwrap();
    for (seconds, verdict) in [(4, "allowed"), (5, "revoked"), (0, "revoked")] {
        bench.seconds.store(seconds, Ordering::Relaxed);
        assert_eq!(bench.reads(child, "/a"), verdict);
    }
}

#[test]
fn a_marked_heap_reaches_out_only_with_clearance() {
    let bench = Bench::new();
    let marked = Mark::of(Kind::Env);
    for kind in [Kind::Net, Kind::Exec] {
        let public = bench.mint(kind, Clearance::Public);
        let private = bench.mint(kind, Clearance::Private);
        let refusal = bench.kernel.invoke(public, kind, Rights::USE, marked).err().unwrap();
        assert_eq!((refusal.kind(), refusal.source()), ("flow", Some("$env")));
        assert!(bench.kernel.invoke(public, kind, Rights::USE, Mark::of(Kind::Clock)).is_ok());
        assert!(bench.kernel.invoke(private, kind, Rights::USE, marked).is_ok());
    }
}

#[test]
fn derived_handles_are_bounded_for_each_payer_and_come_back() {
    let bench = Bench::new();
    let fresh = Narrowing { revocable: true, ..Narrowing::default() };
    let root = bench.files();
    let first = bench.kernel.attenuate(root, &fresh).unwrap();
    let last = (1..MAX_DERIVED).fold(first, |parent, _| bench.kernel.attenuate(parent, &fresh).unwrap());
    assert_eq!(bench.reads(last, "/a"), "allowed");
    assert_eq!(bench.kernel.attenuate(root, &fresh).unwrap_err().cause, Cause::TooMany);
    assert!(bench.kernel.attenuate(root, &Narrowing { payer: 1, ..fresh.clone() }).is_ok());
    bench.kernel.revoke(first);
    assert_eq!(bench.reads(last, "/a"), "revoked");
    assert!(bench.kernel.attenuate(root, &fresh).is_ok());
}

#[test]
fn equal_narrowings_share_an_entry() {
    let bench = Bench::new();
    let root = bench.files();
    assert_eq!(bench.kernel.attenuate(root, &within("/a")), bench.kernel.attenuate(root, &within("/a/b/..")));
}

#[derive(Clone, Debug)]
enum Call {
    Mint,
    Attenuate(usize, Narrowing),
    Revoke(usize),
    SetClock(u32),
}

fn path() -> impl Strategy<Value = PathBuf> {
    let component = prop::sample::select(&["a", "b", "ab", "..", "."][..]);
    prop::collection::vec(component, 0..4).prop_map(|parts| format!("/{}", parts.join("/")).into())
}

fn call() -> impl Strategy<Value = Call> {
    let only = prop::option::of(prop::sample::select(&[Rights::NONE, Rights::READ, Rights::WRITE, Rights::ALL][..]));
    let narrowing = (only, prop::option::of(path()), prop::option::weighted(0.3, 0.0..9.0), any::<bool>())
        .prop_map(|(only, scope, seconds, revocable)| Narrowing { only, scope, seconds, revocable, payer: 0 });
    prop_oneof![
        1 => Just(Call::Mint),
        6 => (any::<usize>(), narrowing).prop_map(|(from, narrowing)| Call::Attenuate(from, narrowing)),
        1 => any::<usize>().prop_map(Call::Revoke),
        1 => (0..20u32).prop_map(Call::SetClock),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, cases: 128, ..Default::default() })]

    #[test]
    fn no_calls_revive_a_handle_or_make_it_outdo_its_parent(calls in prop::collection::vec(call(), 1..60), probe in path()) {
        let bench = Bench::new();
        let mut handles = vec![(bench.files(), None)];
        let mut ended = Vec::new();
        for call in calls {
            match call {
                Call::Mint => handles.push((bench.files(), None)),
                Call::Attenuate(from, narrowing) => {
                    let parent = handles[from % handles.len()].0;
                    handles.extend(bench.kernel.attenuate(parent, &narrowing).map(|child| (child, Some(parent))));
                }
                Call::Revoke(which) => {
                    ended.push(handles[which % handles.len()].0);
                    bench.kernel.revoke(ended[ended.len() - 1]);
                }
                Call::SetClock(seconds) => bench.seconds.store(seconds, Ordering::Relaxed),
            }
            for &(handle, parent) in &handles {
                for right in [Rights::READ, Rights::WRITE] {
                    let verdict = bench.verdict(handle, right, &probe);
                    prop_assert!(verdict == "revoked" || !ended.contains(&handle));
                    match (verdict, parent) {
                        ("revoked", _) if !ended.contains(&handle) => ended.push(handle),
                        ("allowed", Some(parent)) => prop_assert_eq!(bench.verdict(parent, right, &probe), "allowed"),
                        _ => {}
                    }
                }
            }
        }
    }
}
