//! What is past a limit of `$fs`, `$env` or `$exec` fails by name, and the program goes on.

use sandpit_test_support::console;

use crate::Scenes;

#[test]
fn a_path_a_file_a_variable_or_an_output_that_is_too_large_is_refused() {
    let console = console!();
    std::fs::File::create(console.path("large")).unwrap().set_len((512 << 20) + 1).unwrap();
    let source = r#"def tell = (result, reason) => print(reason.kind, reason.message)
      def refusal = f => { try { f() } disruption (e) { tell(null, e) } }
      refusal(() => $fs.read(text(array(4097, "a"))))
      refusal(() => $env.set("A", text(array(131072, "a"))))
      refusal(() => { for (var i = 0; i <= 1024; i++) $env.set(`V${i}`, "") })
      $fs.read("large")((result, reason) => { tell(result, reason); $exec.run("yes")(tell) })"#;
    let printed = console.develop(source).exits(0).stdout;
    let said =
        ["4096 bytes", "131072 bytes", "1024 environment", "limit of 536870912 bytes", "limit of 16777216 bytes"];
    assert!(
        printed.lines().count() == 5 && printed.lines().zip(said).all(|(line, said)| line.contains(said)),
        "{printed}"
    );
}
