# shellcheck shell=bash
# The commands' part of the sweep. A scenario takes a scale, 1 or 10, and runs in an empty folder with a home of its own.
# Times are processor time, and include starting the console.
# shellcheck disable=SC2016 # The dollars in quotes are pit's.

# at_both_sizes SCENARIO [ARGUMENT]: prints a row for each command that it times.
at_both_sizes() {
  local scale
  for scale in 1 10; do
    mkdir "$SCRATCH/scene"
    (cd "$SCRATCH/scene" && SANDPIT_HOME=$PWD/home "$1" $scale "${@:2}") >"$SCRATCH/scale-$scale"
    rm -rf "$SCRATCH/scene"
  done
  paste "$SCRATCH/scale-1" "$SCRATCH/scale-10" | cut -f 1,2,4
}

# timed LABEL ARGUMENT…: runs the console once, since most commands change what the next run would do. With STATUS it
# is meant to fail.
timed() {
  local took
  took=$(BENCH_RUNS=1 BENCH_CLOCK=cpu seconds exiting "${STATUS:-0}" "$SANDPIT" "${@:2}")
  printf '%s\t%s\n' "$1" "$(calculate "($took < 0.001 ? 0.001 : $took) * 1e6" 0)"
}

exiting() {
  local status=0
  "${@:2}" || status=$?
  ((status == $1))
}

# numbered COUNT FORMAT: prints the format that many times, with each % as the count so far.
numbered() { seq "$1" | sed "s|.*|${2//%/\&}|"; }

GAME='$frame({draw() { $screen.clear(1) }})'
CONSOLE=$SANDPIT
FIRST_FRAME=(--headless --frames 1)

many_modules() {
  local count=$((100 * $1)) module hash what=": a game of many files"
  { numbered $count 'use("m%")' && echo "$GAME"; } | package game
  functions 2 >body
  for ((module = 1; module <= count; module++)); do
    printf '%s\nreturn {n: %d}\n' "$(<body)" $module >"game/m$module.cm"
    echo "[$module]" >"game/assets/$module.json"
  done
  timed "check$what" check game
  timed "build$what" build game --rebuild
  hash=$(<"$SCRATCH/output")
  timed "start$what" start "$hash" "${FIRST_FRAME[@]}"
  timed "run$what" run game "${FIRST_FRAME[@]}"
  timed "fmt$what" fmt game
  timed "pack$what" pack game -o game.cart
  timed "inspect$what" inspect game.cart
  timed "verify$what" verify game.cart
  timed "export$what" export game -o game.exe --sealed
  timed "install$what" install game
  timed "play$what" play game "${FIRST_FRAME[@]}"
  echo '// new' >>game/main.ce
  timed "update$what" update game
  timed "remove$what" remove game
  timed "store: verify" store verify
  timed "store: repair" store repair
  timed "store: collect" store collect --all
}

many_names() {
  local count=$((200 * $1))
  { numbered $count '// Gives %.\nfunction f%(it) { return {it, n%: %} }\nf%({of%: 1})' && echo "$GAME"; } | package game
  numbered $count '$inside.hook("main:f%", next => next())' | package mod '[mod]\ngame = "game"'
  quietly policy grant mod '$inside'
  timed "doc: many functions" doc ./game
  timed "run: a mod that names many functions" run game --mod mod "${FIRST_FRAME[@]}"
}

many_tests() {
  package game <<<"$GAME"
  mkdir game/tests
  { echo 'return {' && numbered $((50 * $1)) 'test_%() {},' && echo '}'; } >game/tests/all.cm
  timed "test: many tests" test game
}

# request ID METHOD PARAMETERS: prints one message for the language server. Without an id it is a notification.
request() {
  local body="{\"jsonrpc\": \"2.0\", ${1:+\"id\": $1, }\"method\": \"$2\", \"params\": $3}"
  printf 'Content-Length: %d\r\n\r\n%s' ${#body} "$body"
}

# Opens a file, and asks about the name at its very start.
editing() {
  local file='"textDocument": {"uri": "untitled:main.ce"' method id=1
  request 1 initialize '{"capabilities": {}}'
  request '' initialized '{}'
  request '' textDocument/didOpen "{$file, \"languageId\": \"pit\", \"version\": 1, \"text\": \"$(sed 's/$/\\n/' "$1" | tr -d '\n')\"}}"
  for method in completion hover definition references documentSymbol formatting; do
    request $((++id)) textDocument/$method "{$file}, \"position\": {\"line\": 0, \"character\": 5},
      \"context\": {\"includeDeclaration\": true, \"triggerKind\": 1}, \"options\": {\"tabSize\": 2, \"insertSpaces\": true}}"
  done
  request 99 shutdown null
  request '' exit null
}

long_files() {
  local count=$((2000 * $1)) file
  { echo 'var total = 0' && functions $((count / 5)); } >long.ce
  { echo 'var total = 0' && numbered $count 'def unused% = total + %'; } >unused.ce
  tr '\n' ';' <unused.ce >one-line.ce
  numbered $count 'var name% = nmae%' >misspelt.ce
  STATUS=3 timed "check: many misspelt names" check misspelt.ce
  timed "mcode: a long file" mcode long.ce
  for file in long unused one-line; do
    editing $file.ce >requests
    timed "lsp: $file.ce" lsp <requests
    timed "check: $file.ce" check $file.ce
    timed "fmt: $file.ce" fmt $file.ce
  done
}

many_mods() {
  local count=$((10 * $1)) mod what=": many mods"
  mkdir carts
  for ((mod = 1; mod <= count; mod++)); do
    package "mod-$mod" '[mod]\ngame = "game"' <<<"\$save.set('a', 1); \$game.hook('update', next => next())"
    quietly install "mod-$mod"
    quietly pack "mod-$mod" -o "carts/$mod.cart"
  done
  package rogue '[mod]\ngame = "game"' <<<'$game.api.state.hp = null'
  package game <<<'def state = {hp: 1}; $mods.expose({state}); $frame({update() { state.hp += 1 }})'
  timed "install: a game that has many mods" install game
  timed "play$what" play game "${FIRST_FRAME[@]}"
  timed "install: one more of many mods" install rogue
  timed "play: a rescue among many mods" play game "${FIRST_FRAME[@]}" --record fault.replay
  timed "mod: bisect" mod bisect fault.replay
  timed "mod: disable" mod disable rogue
  timed "mod: order" mod order game mod-2 mod-1
  timed "mod: explain" mod explain game
  timed "mod: profile" mod profile save game all
  timed "mod: enable" mod enable rogue
  timed "list$what" list
  timed "update$what" update
  timed "saves$what" saves list
  timed "publish$what" publish carts
  timed "mount: an index of many mods" mount add near carts
  timed "search$what" search mod
  timed "pin$what" pin mod-1
  timed "unpin$what" unpin mod-1
  timed "mod: profile export" mod profile export game all -o all.modset
  # shellcheck disable=SC2046 # Each option is two words.
  timed "export: carrying many mods" export game -o game.exe $(numbered $count '--mod mod-%')
  SANDPIT_HOME=$PWD/friend timed "mod: profile import" mod profile import all.modset
}

# Each mod requires the one before it.
a_chain_of_mods() {
  local count=$((20 * $1)) mod version requires what=": a chain of requirements"
  package game <<<"$GAME"
  quietly install game
  mkdir carts
  for version in 1.0.0 1.1.0; do
    for ((mod = 1; mod <= count; mod++)); do
      requires=$( ((mod == 1)) || echo "mod-$((mod - 1)) = '^1'")
      package "source/mod-$mod" "[mod]\ngame = 'game'\nrequires = { $requires }" <<<'$game.hook("draw", next => next())'
      sed -i "s/1.0.0/$version/" "source/mod-$mod/pit.toml"
      quietly pack "source/mod-$mod" -o "carts/$mod-$version.cart"
    done
    quietly publish carts
    [[ $version == 1.1.0 ]] || timed "install$what" install "carts#mod-$count"
  done
  timed "update$what" update
  quietly mod disable mod-1
  timed "mod: mend" mod mend "mod-$count"
  timed "play$what" play game "${FIRST_FRAME[@]}"
}

a_large_game() {
  local what=": a large heap" host
  package game <<END
def foes = array($((20000 * $1)), i => ({name: \`foe \${i}\`, hp: i, think: () => i}))
var frames = 0
\$frame({update() {
  foes[frames++].hp -= 1
  if (frames == $((100 * $1)))
    print(frames)
}})
END
  timed "play: saving a state" play game "${FIRST_FRAME[@]}" --save-state game.state
  timed "play: loading a state" play game "${FIRST_FRAME[@]}" --load-state game.state
  timed "play: a sync test" play game --headless --frames 10 --sync-test
  SANDPIT=python3 timed "dap$what, and a long play" "$HERE/debugging.py" "$CONSOLE" game 6
  functions $((100 * $1)) | cat - game/main.ce >game/long.cm
  timed "share: a long file" share game --site https://example.org/
  "$SANDPIT" play game --headless --frames 1 --host 127.0.0.1:7263 2>host.errors &
  host=$!
  SANDPIT_HOME=$PWD/guest timed "join$what" join 127.0.0.1:7263 --headless
  wait $host
}

a_played_game() {
  local frames=$((300 * $1))
  package game <<<"$GAME"
  mkdir game/tests
  cat >game/tests/play.cm <<END
def test = use("test")
return {test_play() {
  test.start()
  for (var i = 0; i < $frames; i++) {
    test.press("a"); test.input("mouse 1 1"); test.step(); test.release("a")
    if (i % 30 == 0) test.screen("plain")
  }
}}
END
  timed "test test.start test.press test.release test.input test.step test.screen: a long play" test game --update
  numbered $((20 * frames)) '% stick 0.5 0' >long.input
  timed "run: a long script of input" run game "${FIRST_FRAME[@]}" --input long.input
}

many_entries() {
  local count=$((100 * $1)) library
  quietly policy show
  numbered $((5 * count)) '[mod.named.mod-%]\ngrant = ["$net"]' >>home/policy.toml
  timed "policy: show" policy show
  timed "policy: grant" policy grant mod --name another '$net'
  for ((library = 1; library <= count; library++)); do
    mkdir "lib$library"
    printf 'package = "lib%d"\nversion = "1.0.0"\n' $library >"lib$library/pit.toml"
    echo 'return 1' >"lib$library/main.cm"
  done
  numbered $count 'use("lib%")' | package game "[dependencies]\n$(numbered $count 'lib% = { path = "../lib%" }')"
  timed "lock: many dependencies" lock game
  timed "build: many dependencies" build game
}

no_size() {
  timed "new: has no size" new game
  timed "key: has no size" key
  timed "completions: has no size" completions bash
  timed "help: has no size" help
}

commands() {
  local scenario
  for scenario in many_modules many_names many_tests long_files many_mods a_chain_of_mods a_large_game a_played_game \
    many_entries no_size; do
    [[ $scenario != *${ONLY:-}* ]] || at_both_sizes $scenario
  done
}
