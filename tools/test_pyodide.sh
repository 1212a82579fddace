#!/usr/bin/env bash
# Runs the replay in Pyodide (Python on WebAssembly) under Node.js, and compares it with this
# machine's. There is no librt or zstd there, and tools/pyodide/ stands in for pygame and shapely.
source "$(dirname "$0")/common.sh"

step "Pyodide"
version=314.0.8
pyodide=$cache/pyodide-$version
[ -d "$pyodide/node_modules/pyodide" ] || npm install --silent --prefix "$pyodide" "pyodide@$version"
native_python
copy_source
"$native" -m pip install -q --no-compile --target "$scratch/packages" "esper>=3.9,<3.10" \
    mypy_extensions 2>"$scratch/pip.log" || fail "$(cat "$scratch/pip.log")"

step "The replay, against this machine's"
node "$root/tools/pyodide/replay.mjs" "$pyodide/node_modules/pyodide" "$scratch" >"$scratch/replay.log"
same_replay "$scratch/replay.log"
step "Passed"
