# shellcheck shell=bash
# What the sections share that time whole programs beside their twins in other languages. Each program prints a checksum.
# WORKLOADS="life orbits" picks some. Times are whole runs, with a cart's step limit on. Each native run starts with an
# empty store, so it pays for its own compiling, as the peers do.
# shellcheck source=tests/bench/tools.sh
source ../tools.sh

# workloads: prints the names of the programs to time.
workloads() {
  local workload
  for workload in ${WORKLOADS:-*.ce}; do echo "${workload%.ce}"; done
}

cold() { SANDPIT_HOME=$(mktemp -d -p "$SCRATCH") SANDPIT_MAX_STEPS=100000000000 "$SANDPIT" run "$@"; }

# reference COMMAND…: prints its time, and keeps its checksum for the runs that follow.
reference() {
  seconds "$@"
  cp "$SCRATCH/output" "$SCRATCH/checksum"
}

# agreeing COMMAND…: prints its time, provided that it printed the same checksum as the reference did.
agreeing() {
  seconds "$@"
  if ! cmp --quiet "$SCRATCH/output" "$SCRATCH/checksum"; then
    echo "$* printed '$(<"$SCRATCH/output")' in place of '$(<"$SCRATCH/checksum")'" >&2
    return 1
  fi
}

# least NUMBER…
least() { printf '%s\n' "$@" | sort -g | sed -n 1p; }

# Times each program in the native form, beside its twin in JavaScript.
beside_v8() {
  need_node
  echo "V8 $("$NODE" --print process.versions.v8)"
  row seconds V8 native "V8/native"
  local name v8 native against_v8=()
  for name in $(workloads); do
    v8=$(reference "$NODE" "$name.js")
    native=$(agreeing cold "$name.ce" --form native)
    against_v8+=("$(ratio "$v8" "$native")")
    row "$name" "$v8" "$native" "${against_v8[-1]}"
  done
  row "geometric mean, times as fast" "" "" "$(geometric_mean "${against_v8[@]}")"
  row "worst" "" "" "$(least "${against_v8[@]}")"
}
