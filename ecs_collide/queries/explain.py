"""A sentence on why two entities do or do not collide."""

from __future__ import annotations

from .. import checks
from ..colliders.collider import Collider, live_form
from ..colliders.pairing import are_related
from ..colliders.positions import parent_in
from ..colliders.registry import ColliderRegistry
from ..components.position import Position
from ..components.shape import Shape
from ..geometry.tolerances import EPSILON, INFINITY
from ..narrowphase.distance import nearest_points
from ..narrowphase.overlap import overlap
from ..placing import contact_of
from ..worlds import Worlds


def explain(worlds: Worlds, a: object, b: object) -> str:
    one, other = checks.entity_id(a, "a"), checks.entity_id(b, "b")
    world = worlds.synced()
    obstacle = _why_absent(world.registry, one) or _why_absent(world.registry, other)
    if not obstacle and one == other:
        obstacle = "they are the same entity, whose shapes never hit each other"
    if obstacle:
        return f"Entities {one} and {other} do not collide: {obstacle}."
    verdicts = [
        _verdict(first, second, world.least_depth)
        for first in reversed(_live_colliders(world.registry, one))
        for second in reversed(_live_colliders(world.registry, other))
    ]
    hits = [reason for collides, reason in verdicts if collides]
    if hits:
        return f"Entities {one} and {other} collide: {'; '.join(hits)}."
    reasons = dict.fromkeys(reason for _, reason in verdicts)
    return f"Entities {one} and {other} do not collide: {'; '.join(reasons)}."


def _live_colliders(registry: ColliderRegistry, entity: int) -> list[Collider]:
    return [collider for collider in registry.colliders_of(entity) if collider.is_active()]


def _why_absent(registry: ColliderRegistry, entity: int) -> str:
    if _live_colliders(registry, entity):
        return ""
    components = registry.view.components(entity)
    if components is None:
        return f"entity {entity} does not exist or has been deleted"
    shapes = [component for component in components.values() if isinstance(component, Shape)]
    if not shapes:
        return f"entity {entity} has no shape"
    if registry.positions.find(entity, components) is None:
        lookalike = any(kind.__name__ == Position.__name__ for kind in components)
        hint = " of ecs_collide's (for your own class, pass position= to the processor)"
        return f"entity {entity} has no Position{hint if lookalike else ''}"
    parent = parent_in(components)
    if parent is not None and not registry.positions.parents(entity, parent)[1]:
        return f"entity {entity} has a parent that is gone or has no Position"
    if not any(shape._enabled for shape in shapes):
        return f"the shape of entity {entity} is disabled"
    if any(live_form(each.shape, each.basis()) for each in registry.colliders_of(entity)):
        return f"entity {entity} is beyond 1e15 px from the origin"
    return f"the shape of entity {entity} has a size or scale of zero"


def _verdict(a: Collider, b: Collider, least_depth: float) -> tuple[bool, str]:
    if a.root == b.root:
        return False, f"they are of one family, under entity {a.root}"
    both = f"their {type(a.shape).__name__} and {type(b.shape).__name__}"
    if are_related(a, b):
        return False, f"{both} are both in collision_group {a.shape._collision_group}"
    for one, other in ((a, b), (b, a)):
        if not one.shape._collides_with & other.shape._layer:
            return False, (
                f"the layers of {both} do not pair, as collides_with={one.shape._collides_with:#x} "
                f"of entity {one.entity()} has no bit of layer={other.shape._layer:#x}"
            )
    if a.shape._static and b.shape._static:
        return False, f"{both} are both static"
    x, y = a.x - b.x, a.y - b.y
    if overlap(a.form, x, y, b.form, least_depth):
        depth = contact_of(a.form, a.x, a.y, b.form, b.x, b.y).depth
        return True, f"{both} overlap by {depth:.6g} px" if depth > EPSILON else f"{both} touch"
    gap = nearest_points(a.form, x, y, b.form, INFINITY)[0]
    if gap == INFINITY:
        return False, f"one of {both} is empty"
    if gap <= EPSILON:
        return False, f"{both} only touch, which counts only with touching=True"
    return False, f"{both} are {gap:.6g} px apart"
