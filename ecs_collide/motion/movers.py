"""`move_and_slide` and `walk`: from an entity and arguments to a moved Position."""

from __future__ import annotations

from mypy_extensions import i64

from .. import checks
from ..components.position import Position
from ..components.shape import Shape
from ..geometry.basis import IDENTITY
from ..geometry.convex import SENSOR
from ..geometry.forms import Form
from ..geometry.scalars import length
from ..geometry.tolerances import INFINITY
from ..world.body import Body, Footing
from ..world.lineage import Lineage
from ..world.mirror import Mirror
from ..world.scenes import Scene, Scenes
from .move import Move
from .mover import Mover
from .riding import catch, remember_floor, ride
from .slide import slide
from .stance import UPRIGHT, checked_stance
from .surroundings import SURROUNDINGS
from .walker import AUTOMATIC, Walker


def move_and_slide(
    scenes: Scenes, entity: object, motion: object, layers: object, nudge: object
) -> Move:
    move_x, move_y = checks.pair(motion, "motion")
    slack = checks.size(nudge, "nudge")
    move = Move(UPRIGHT, False)
    scene = scenes.synced()
    rider = _begin(scene.mirror, entity, checks.layer_bits(layers, "layers"), False)
    if rider is None:
        return _move_freely(scene.mirror, entity, move_x, move_y, move)
    mover = Mover(SURROUNDINGS, move, length(move_x, move_y), slack)
    # Sliding can turn the motion to any side.
    mover.look_ahead(0.0, 0.0, mover.whole_distance + slack + 0.5)
    if mover.step_out():
        slide(mover, move_x, move_y, True)
    else:
        move.crushed = True
    if rider.footing is not None:
        rider.footing.floor = None
    return _finish(scene, rider, mover)


def walk(
    scenes: Scenes,
    entity: object,
    motion: object,
    layers: object,
    nudge: object,
    up: object,
    max_slope: object,
    snap: object,
    step: object,
    drop: object,
) -> Move:
    move_x, move_y = checks.pair(motion, "motion")
    slack, step_height = checks.size(nudge, "nudge"), checks.size(step, "step")
    snap_reach = AUTOMATIC if snap is None else checks.size(snap, "snap")
    stance, drops = checked_stance(up, max_slope), checks.flag(drop, "drop")
    move = Move(stance, True)
    scene = scenes.synced()
    rider = _begin(scene.mirror, entity, checks.layer_bits(layers, "layers"), drops)
    if rider is None:
        return _move_freely(scene.mirror, entity, move_x, move_y, move)

    mover = Mover(SURROUNDINGS, move, length(move_x, move_y), slack)
    walker = Walker(mover, snap_reach, step_height)
    lifts, footing = scene.mirror.placer.lifts, rider.footing
    if footing is None:
        footing = rider.footing = Footing()
    walker.lifted = ride(mover, footing)
    if lifts.recent and not drops:
        catch(mover, footing, lifts, stance.rise(move_x, move_y))
    lifts.clock += 1
    footing.walked_at = lifts.clock

    downhill = abs(stance.across(move_x, move_y)) * stance.grade
    margin = max(snap_reach, downhill) + max(step_height, slack) + 0.5
    # The last walk tells whether this one is likely to have to judge pixel terrain.
    mover.look_ahead(move_x, move_y, margin + walker.ground.pixel_margin(footing.grain))
    move.crushed = not mover.step_out()
    floor = None if move.crushed else walker.walk(move_x, move_y)
    footing.grain = SURROUNDINGS.coarsest_grain
    if floor is None:
        footing.floor = None
    else:
        move.on_floor = True
        move.floor = SURROUNDINGS.others[floor.obstacle.other].entity()
        remember_floor(footing, mover, floor)
    return _finish(scene, rider, mover)


def is_solid(form: Form | None) -> bool:
    if form is None:
        return False
    return not form.any_flags() & SENSOR or form.filtered(False) is not None


def _begin(mirror: Mirror, entity: object, layers: i64, through_one_way: bool) -> Body | None:
    """Set up the surroundings. Returns the body that keeps the entity's footing, if it is solid."""
    number = checks.entity_id(entity, "entity")
    if mirror.positions.stand_ins:
        mirror.positions.reread(number)
        mirror.placer.refresh()
    near = SURROUNDINGS
    if near.own_bodies:
        # The last move ended in an error.
        near.end()
    first = body = mirror.bodies.get(number)
    while body is not None:
        if body.grid is not None and is_solid(body.shape._form):
            near.own_bodies.append(body)
        body = body.sibling
    if not near.own_bodies:
        return None
    x, y = near.own_bodies[0].place()
    near.begin(mirror.index, x, y, layers, through_one_way)
    return first


def _finish(scene: Scene, rider: Body, mover: Mover) -> Move:
    near, move = mover.near, mover.move
    x, y = near.origin_x, near.origin_y
    near.end()
    if move.crushed:
        move._carried_x = move._carried_y = 0.0
        return move
    move._moved_x, move._moved_y = mover.x - x, mover.y - y
    if mover.x != x or mover.y != y:
        if rider.lineage is None:
            _place(scene.mirror, rider.entity(), rider.position, mover.x, mover.y)
        else:
            _shift(scene.mirror, rider.entity(), rider.position, rider.lineage, move)
    for bump in move._bumps:
        scene.ledger.bumps.add(bump)
    return move


def _shift(
    mirror: Mirror, entity: i64, position: Position, lineage: Lineage | None, move: Move
) -> None:
    """Move a Position, which may be a child's, by a displacement in the world."""
    x, y = move._moved_x, move._moved_y
    if lineage is not None:
        basis = lineage.orient(IDENTITY)
        x, y = (0.0, 0.0) if basis.collapses else basis.undo(x, y)
    _place(mirror, entity, position, position._x + x, position._y + y)


def _place(mirror: Mirror, entity: i64, position: Position, x: float, y: float) -> None:
    if not (abs(x) < INFINITY and abs(y) < INFINITY):
        raise ValueError("motion would take the Position beyond what a float can hold")
    mirror.positions.write(entity, position, x, y)
    mirror.placer.walked(position)


def _move_freely(mirror: Mirror, entity: object, move_x: float, move_y: float, move: Move) -> Move:
    """For a mover that collides with nothing: deleted just now, orphaned, or too far away."""
    number = checks.entity_id(entity, "entity")
    position, lineage = mirror.locate(number)
    shapes = [shape for shape in mirror.census.table[number].values() if isinstance(shape, Shape)]
    if not any(shape._enabled and is_solid(shape._form) for shape in shapes):
        raise ValueError(
            f"entity {number} has no solid shape to move: it needs one that is enabled, has a "
            "size, and is not a sensor"
        )
    move._moved_x, move._moved_y = move_x, move_y
    _shift(mirror, number, position, lineage, move)
    return move
