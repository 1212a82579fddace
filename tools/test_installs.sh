#!/usr/bin/env bash
# Installs the last commit from its git URL and as a wheel, with and without a C compiler, and runs
# the shooter in each. Usage: tools/test_installs.sh PYTHON ..., each a path or a version (3.10).
source "$(dirname "$0")/common.sh"
[ $# != 0 ] || fail "name at least one Python"

url=git+file://$root@$(git -C "$root" rev-parse HEAD)
mkdir "$scratch/no_compiler"
ln -s "$(command -v git)" "$scratch/no_compiler"
cd "$scratch"
git -C "$root" show HEAD:examples/shooter.py >shooter.py

# install_and_play PATH WHAT: in a new environment of $python, with that PATH.
install_and_play() {
    rm -rf venv
    "$python" -m venv venv
    env -u CC PATH="$1" venv/bin/pip install -v --no-compile --cache-dir built "$2" >pip.log 2>&1 ||
        fail "$(tail -n 30 pip.log)"
    venv/bin/python shooter.py --frames 300 | tee played
    grep -q "COMPILED=True" played || fail "not compiled: $(grep -B 30 "uncompiled" pip.log)"
}

for python in "$@"; do
    if [[ $python != */* ]]; then
        conda_python "$cache/python-$python" "$python"
        python=$cache/python-$python/bin/python
    fi
    for path in "$PATH" "$scratch/no_compiler"; do
        expected=$([ "$path" = "$PATH" ] && echo "the system's compiler" || echo zig)
        step "$("$python" -V), from git, with $expected"
        install_and_play "$path" "$url"
        used=$(grep -q "Collecting ziglang" pip.log && echo zig || echo "the system's compiler")
        [ "$used" = "$expected" ] || fail "it was built with $used"

        # pip keeps the wheel that it built from a commit, which saves compiling it again.
        wheel=$(find "$scratch/built" -name "ecs_collide-*.whl")
        step "Its wheel, of $(du -k "$wheel" | cut -f 1) kB"
        install_and_play "$scratch/no_compiler" "$wheel"
        rm "$wheel"
    done
done
step "Passed"
