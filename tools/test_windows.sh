#!/usr/bin/env bash
# Builds a Windows wheel with zig, leaves it in dist/, and tests it in a Windows Python under Wine.
# Usage: tools/test_windows.sh [pytest's arguments]. For Debian or Ubuntu on x86-64.
source "$(dirname "$0")/common.sh"

step "Wine and a Windows Python"
if ! command -v wine >/dev/null; then
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -q
    $sudo apt-get install -q -y --no-install-recommends wine wine64
fi
native_python
# mypyc writes C for the version of Python that it runs on.
version=$("$native" -c "import sys; print(f'3.{sys.version_info.minor}')")
windows=$cache/windows-$version
conda_python "$windows" "$version" --platform win-64
# conda puts pip here, where Linux would look. Wine would take the folder for Lib.
rm -rf "${windows:?}/lib"

export WINEPREFIX=$cache/wine WINEDEBUG=-all WINEPATH=Z:$windows/Library/bin
# No prompts to install Mono and Gecko. Microsoft's C library, as numpy needs what Wine's lacks.
export WINEDLLOVERRIDES="mscoree,mshtml=;ucrtbase=n,b"

windows_python() {
    # Under Wine, Python cannot start if one of its standard streams is a file.
    true | wine "$windows/python.exe" "$@" 2>&1 | cat
}

step "Building the wheel"
copy_source
ECS_COLLIDE_WINDOWS_PYTHON=$windows SETUPTOOLS_EXT_SUFFIX=.cp${version/./}-win_amd64.pyd \
    ZIG_GLOBAL_CACHE_DIR=$cache/zig "$native" -m pip wheel -v --no-deps -w "$scratch" \
    --config-settings=--build-option=--plat-name=win_amd64 "$scratch/source" \
    >"$scratch/build.log" 2>&1 || fail "$(tail -n 30 "$scratch/build.log")"
if grep -B 30 "installing uncompiled" "$scratch/build.log"; then
    fail "the wheel is not compiled"
fi
wheel=$(echo "$scratch"/*.whl)
mkdir -p "$root/dist"
cp -v "$wheel" "$root/dist"

step "Installing it"
cd "$scratch"
[ -d "$windows/Lib/site-packages/pip" ] || windows_python -m ensurepip
windows_python -m pip install -q --no-warn-script-location --force-reinstall --no-deps "Z:$wheel"
windows_python -m pip install -q --no-warn-script-location "Z:${wheel}[test]" pyinstaller

step "The tests, and meanwhile a frozen game"
failed=()
cd source
windows_python tools/test_frozen.py >"$scratch/frozen.log" &
# Not `python -m pytest`, which would import the source.
ECS_COLLIDE_EXPECT=compiled windows_python "Z:$windows/Scripts/pytest.exe" "$@" || failed+=(tests)
wait $! || failed+=("frozen game")
cat "$scratch/frozen.log"

step "The replay, against this machine's"
windows_python tests/replay.py auto >"$scratch/replay.log"
same_replay "$scratch/replay.log"

[ ${#failed[@]} = 0 ] || fail "${failed[*]}"
step "Passed"
