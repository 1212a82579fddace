"""All that the processors remember between frames, as plain data.

That is tuples and lists of numbers, text and None, with colliders named by key. The only objects in
it are components and, in "routes", types. It is never changed. Until it is hashed or copied,
"pairs" is a SavedPairs, which has the routes too.
"""

from typing import Any, Final

from ..components.shape import Shape
from ..esper_link.journal import Components
from ..motion.state import motion_state
from ..systems.step import velocity_table
from ..world import CollisionWorld
from .contacts import load_mover_contacts, save_mover_contacts
from .movers import load_movers, save_movers
from .moves import load_moves, save_moves
from .pairs import SavedPairs, load_pairs, pairs_from, save_pairs
from .paths import load_paths, save_paths

Memory = dict[str, Any]

# These decide what happens next. The rest depends on the grid, on handlers, on what the game has
# read, or on changes that were undone again, and so has no share in the checksum.
DECISIVE: Final = ["pairs", "paths", "mover_contacts", "movers", "pushes", "moves"]
INCIDENTAL: Final = ["routes", "moved", "move_contacts", "stats"]


def save_memory(world: CollisionWorld, rows: dict[int, Components]) -> Memory:
    # This comes first, as a world's first sight of a Crowd changes its colliders.
    pushes, finder = velocity_table(world).save(), world.finder
    moved, paths = save_paths(world)
    moves, move_contacts = save_moves(rows)
    return {
        "pairs": save_pairs(world),
        "routes": None,
        "moved": moved,
        "paths": paths,
        "mover_contacts": save_mover_contacts(world),
        "movers": save_movers(motion_state(world)),
        "pushes": pushes,
        "moves": moves,
        "move_contacts": move_contacts,
        "stats": (finder.colliders, finder.moved, finder.candidates),
    }


def plain(memory: Memory) -> Memory:
    """As it is stored."""
    pairs = memory["pairs"]
    if not isinstance(pairs, SavedPairs):
        return memory
    records, routes, trails = pairs.records()
    return memory | {"pairs": records, "routes": routes} | ({"trails": trails} if trails else {})


def load_memory(world: CollisionWorld, memory: Memory) -> None:
    """Into a world that is in sync with its restored components."""
    finder = world.finder
    velocity_table(world).load(memory["pushes"])
    load_paths(world, memory["moved"], memory["paths"])
    pairs = memory["pairs"]
    if isinstance(pairs, list):
        pairs = pairs_from(pairs, memory["routes"], memory.get("trails", []))
    load_pairs(world, pairs)
    load_mover_contacts(world, memory["mover_contacts"])
    load_movers(motion_state(world), memory["movers"])
    load_moves(velocity_table(world), memory["moves"], memory["move_contacts"])
    finder.colliders, finder.moved, finder.candidates = memory["stats"]


def shapes_in(memory: Memory) -> list[Shape]:
    """With repeats. A hit may name a shape that no entity has any longer."""
    found: list[Shape] = []
    pairs = memory["pairs"]
    if isinstance(pairs, SavedPairs):
        found, pairs = pairs.shapes.copy(), pairs.contacts
    _find_shapes([pairs, memory["mover_contacts"], memory["move_contacts"]], found)
    return found


def _find_shapes(members: Any, found: list[Shape]) -> None:
    for member in members:
        # Most are numbers, and this is the quickest way to tell.
        if isinstance(member, (float, int)) or member is None:
            continue
        if isinstance(member, (tuple, list)):
            _find_shapes(member, found)
        else:
            found.append(member)
