"""The manual's samples run, its links lead somewhere, and it mentions every public name."""

import re
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest

import ecs_collide

ROOT = Path(__file__).parent.parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def samples(page):
    """Each Python block, padded so that a traceback gives its line in the page."""
    text = page.read_text(encoding="utf-8")
    for block in FENCE.finditer(text):
        if block[1] == "python":
            yield "\n" * text.count("\n", 0, block.start(2)) + block[2]


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_samples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests" / "levels" / "files", tmp_path / "levels"))
    # pickle and dataclasses look a sample's classes up through their module.
    module = ModuleType("manual_page")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for sample in samples(page):
        exec(compile(sample, str(page), "exec"), vars(module))


@each_page
def test_links_and_images_exist(page):
    broken = []
    for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(link)
    assert broken == []


def test_every_public_name_is_mentioned():
    text = "\n".join(prose(page) for page in PAGES)
    mentioned = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", text))))
    methods = [name for name in vars(ecs_collide.CollisionProcessor) if not name.startswith("_")]
    assert {*ecs_collide.__all__, *methods} - mentioned == set()
