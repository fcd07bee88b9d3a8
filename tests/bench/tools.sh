# shellcheck shell=bash
# What every section of ci/bench shares. A section runs in its own folder, with SANDPIT (the binary), SANDPIT_HOME and
# SCRATCH (an empty folder) set.
set -euo pipefail
shopt -s inherit_errexit
export LC_NUMERIC=C

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# Peers that no system package supplies are installed here, and kept between runs.
PEERS=$ROOT/target/peers
# shellcheck source=/dev/null
source "$ROOT/ci/setup"

# calculate EXPRESSION [PLACES]: prints its value, with two decimals unless told.
calculate() { awk "BEGIN { printf \"%.${2:-2}f\", ($1) }"; }

# seconds COMMAND…: prints the best wall time of BENCH_RUNS runs, and leaves what it printed in $SCRATCH/output.
# With BENCH_CLOCK=cpu it prints processor time, which is steadier on a busy machine.
seconds() {
  local TIMEFORMAT='%3R %3U %3S' run
  : >"$SCRATCH/times"
  for ((run = 0; run < ${BENCH_RUNS:-3}; run++)); do
    if ! { time "$@" >"$SCRATCH/output" 2>"$SCRATCH/errors"; } 2>>"$SCRATCH/times"; then
      echo "failed: $*" >&2
      cat "$SCRATCH/errors" >&2
      return 1
    fi
  done
  awk -v clock="${BENCH_CLOCK:-wall}" '{ print clock == "cpu" ? $2 + $3 : $1 }' "$SCRATCH/times" | sort -g | sed -n 1p
}

# ratio A B: prints A / B.
ratio() { calculate "$1 / $2"; }

# geometric_mean NUMBER…
geometric_mean() { printf '%s\n' "$@" | awk '{ sum += log($1) } END { printf "%.2f", exp(sum / NR) }'; }

# row LABEL CELL…: prints one line of a table.
row() {
  printf '%-34s' "$1"
  printf ' %12s' "${@:2}"
  echo
}

# quietly ARGUMENT…: runs the console, and shows what it said only if it fails.
quietly() { "$SANDPIT" "$@" >output 2>errors || { cat errors >&2 && return 1; }; }

# package FOLDER [MANIFEST]: writes its manifest, and its main.ce from standard input.
package() {
  mkdir -p "$1/assets"
  printf 'package = "%s"\nversion = "1.0.0"\n%b\n' "${1##*/}" "${2:-}" >"$1/pit.toml"
  cat >"$1/main.ce"
}

# functions COUNT: prints ten lines for each.
functions() {
  awk -v count="$1" 'BEGIN { for (i = 0; i < count; i++) printf "function _f%d(foes, reach) {\n  var total = %d\n  for (def foe of foes) {\n    if (abs(foe.x) < reach && foe.hp > 0) {\n      foe.hp -= 1\n      total += foe.hp * 2\n    }\n  }\n  return total\n}\n", i, i }'
}

# Sets LUAJIT to the newest LuaJIT to be had: conda-forge's is years ahead of Debian's.
need_luajit() {
  if [[ -n ${LUAJIT:-} ]]; then
    return
  elif command -v micromamba >/dev/null; then
    LUAJIT=$PEERS/luajit/bin/luajit
    [[ -x $LUAJIT ]] || micromamba create --quiet --yes --prefix "$PEERS/luajit" --channel conda-forge luajit >&2
  else
    need_packages luajit
    LUAJIT=luajit
  fi
}

# Sets NODE to the newest Node.js to be had, for its V8.
need_node() {
  if [[ -n ${NODE:-} ]]; then
    return
  elif command -v micromamba >/dev/null; then
    NODE=$PEERS/node/bin/node
    [[ -x $NODE ]] || micromamba create --quiet --yes --prefix "$PEERS/node" --channel conda-forge nodejs >&2
  else
    need_packages nodejs
    NODE=node
  fi
}

# Sets PYTHON to an interpreter that has Pyxel.
need_pyxel() {
  need_packages python3-venv libsdl2-2.0-0
  PYTHON=${PYXEL_PYTHON:-$PEERS/pyxel/bin/python}
  if [[ ! -x $PYTHON ]]; then
    python3 -m venv "$PEERS/pyxel"
    "$PYTHON" -m pip install --quiet pyxel
  fi
}
