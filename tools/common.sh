# Sourced by the scripts beside it.
set -euo pipefail
export PIP_DISABLE_PIP_VERSION_CHECK=1 PYGAME_HIDE_SUPPORT_PROMPT=1 SDL_VIDEODRIVER=dummy
unset PYTHONPATH

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${ECS_COLLIDE_CACHE:-$HOME/.cache/ecs_collide}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$cache"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

step() {
    echo "== $* (at $SECONDS s)"
}

# conda_python FOLDER VERSION [option ...]: a Python from conda-forge, fetched once.
conda_python() {
    [ -e "$1/ready" ] && return
    command -v micromamba >/dev/null || fail "this needs micromamba on the PATH, to fetch Python $2"
    rm -rf "$1"
    micromamba create -q -y -p "$1" -c conda-forge "python=$2" "${@:3}"
    touch "$1/ready"
}

# Copies the working tree to $scratch/source, so that edits and other builds cannot disturb a run.
copy_source() {
    mkdir "$scratch/source"
    git -C "$root" ls-files -z --cached --others --exclude-standard |
        tar -C "$root" --null --ignore-failed-read -T - -c | tar -C "$scratch/source" -x
}

# Sets $native to a Python of this machine that can run the replay from the source.
native_python() {
    native=$cache/native/bin/python
    [ -e "$native" ] || python3 -m venv "$cache/native"
    "$native" -m pip install -q "esper>=3.9,<3.10" pygame-ce librt shapely backports.zstd \
        2>"$scratch/pip.log" || fail "$(cat "$scratch/pip.log")"
}

# same_replay FILE: that output of tests/replay.py must be this machine's, to the last bit.
same_replay() {
    # The first line says where the package lies.
    PYTHONPATH=$scratch/source "$native" -W ignore "$scratch/source/tests/replay.py" auto |
        tail -n +2 >"$scratch/here"
    tail -n +2 "$1" | tr -d '\r' >"$scratch/there"
    (cd "$scratch" && sha256sum here there)
    if ! diff "$scratch/here" "$scratch/there" >"$scratch/diff"; then
        head -n 6 "$scratch/diff" | cut -c -400
        fail "$(grep -c '^<' "$scratch/diff") of the replay's $(wc -l <"$scratch/here") lines differ"
    fi
    echo "The replay's $(wc -l <"$scratch/here") lines are the same."
}
