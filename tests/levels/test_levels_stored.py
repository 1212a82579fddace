"""LevelObjects can be copied and pickled, and those that were once pickled still open."""

import copy
import pickle
from dataclasses import dataclass
from pathlib import Path

import pytest

from ecs_collide import LevelObject

STORED = Path(__file__).parent / "stored"


@dataclass(slots=True)
class Slotted(LevelObject):
    visits: int = 0


class Drawn(LevelObject):
    """It stores itself as a game would, knowing nothing of the library's format."""

    def __setstate__(self, state):
        vars(self).update(state, sprite="loaded again")


def examples():
    """What the files in stored/ hold."""
    marked = LevelObject("chest", "Chest", {"loot": ["key"]}, id="chest-iid")
    marked.opened = True
    return [LevelObject("exit", "Door", {"to": 3}, id=7), marked, Slotted("a", "b", {}, 4, id=2)]


def summary(things):
    """Equality leaves out the id and added attributes."""
    return [(thing, thing.id, vars(thing)) for thing in things]


@pytest.mark.parametrize("name", ["unnumbered.pickle", "format_1.pickle"])
def test_stored_objects_open(name):
    assert summary(pickle.loads((STORED / name).read_bytes())) == summary(examples())


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_objects_and_their_subclasses_survive(duplicate):
    assert summary(duplicate(examples())) == summary(examples())
    drawn = duplicate(Drawn("a", id=1))
    assert (drawn.name, drawn.id, drawn.sprite) == ("a", 1, "loaded again")


def test_a_later_format_is_refused():
    state = LevelObject("a").__getstate__()
    assert state["_ecs_collide_format"] == 1
    with pytest.raises(ValueError, match="LevelObject was stored in format 2; upgrade"):
        LevelObject().__setstate__(state | {"_ecs_collide_format": 2})
