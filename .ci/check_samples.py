"""Check the manual's Python samples with `mypy --strict`.

Usage: python .ci/check_samples.py [PAGE.md ...]

The samples of a page are one program, as they are when the tests run them.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def program(page: Path) -> str:
    """Return a page with all but its Python blanked, so that lines keep their numbers."""
    lines = []
    in_python = False
    for line in page.read_text(encoding="utf-8").splitlines():
        is_fence = line.startswith("```")
        lines.append(line if in_python and not is_fence else "")
        if is_fence:
            in_python = line == "```python"
    return "\n".join(lines)


def main(pages: list[Path]) -> int:
    """Print mypy's findings under the pages' names, and return its exit status."""
    with tempfile.TemporaryDirectory() as folder:
        modules = [Path(folder, f"page_{number}.py") for number in range(len(pages))]
        for module, page in zip(modules, pages, strict=True):
            module.write_text(program(page), encoding="utf-8")
        command = [sys.executable, "-m", "mypy", "--strict", *map(str, modules)]
        mypy = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
    print(re.sub(r"(?m)^.*page_(\d+)\.py", lambda m: pages[int(m[1])].name, mypy.stdout), end="")
    return mypy.returncode


if __name__ == "__main__":
    manual = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    sys.exit(main(list(map(Path, sys.argv[1:])) or manual))
