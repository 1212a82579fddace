"""Freezes the shooter with PyInstaller and no flags, and checks that it plays the same, compiled.

Run it with a Python that has PyInstaller and the compiled package installed.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

GAME = Path(__file__).resolve().parent.parent / "examples" / "shooter.py"


def last_line(*command: str | Path, folder: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"FAILED: {command}\n{done.stdout}{done.stderr}")
    return done.stdout.strip().rpartition("\n")[2]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        last_line(sys.executable, "-m", "PyInstaller", GAME, folder=folder)
        program = Path(folder, "dist", GAME.stem, GAME.stem)
        frozen = last_line(program, "--frames", "300", folder=folder)
        unfrozen = last_line(sys.executable, GAME, "--frames", "300", folder=folder)
    print("Frozen:", frozen)
    if frozen != unfrozen or not frozen.endswith("COMPILED=True"):
        sys.exit(f"FAILED: it should be compiled, and end as it does unfrozen: {unfrozen}")


if __name__ == "__main__":
    main()
