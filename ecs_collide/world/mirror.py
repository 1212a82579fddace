"""Keeps a body for every shape in one esper world, and each body's place in the index."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..components.component import Watcher, require_constructed, watchers_of
from ..components.position import Position
from ..components.shape import Shape
from ..geometry.convex import ONE_WAY
from ..geometry.forms import Form
from ..geometry.tiles import tiles_of
from ..placing import is_near_enough
from .body import KIND_BITS, Body, Inbox, Lineage, first_place, wrapped
from .esper_tables import Census, Components
from .families import Families
from .index import Index, unfile
from .lifts import Lifts
from .positions import Positions, parent_in

_NO_FORM: Final = Form(0.0, 0.0, 0.0, 0.0, 0)


@final
class Mirror:
    def __init__(self, cell_size: float | None, position_class: type | None) -> None:
        self.census = Census()
        self.inbox = Inbox()
        self.positions = Positions(self.census, position_class)
        self.families = Families(self.inbox)
        self.index = Index(cell_size)
        self.lifts = Lifts()
        # Each entity's first body; the others follow through `sibling`.
        self.bodies: dict[int, Body] = {}
        self.swept: dict[Body, None] = {}
        # The types under which esper holds shapes, numbered as they turn up.
        self.kinds: list[type] = []
        self.kind_numbers: dict[type, int] = {}
        self.frame: i64 = 0
        self.newly_seen: list[Position] = []

    def sync(self) -> None:
        """Catch up with esper and with the components. Costs next to nothing if nothing changed."""
        if self.census.is_stale() or self.inbox.entities:
            self._update_entities()
        self.refresh_bodies()

    def _update_entities(self) -> None:
        inbox = self.inbox
        inbox.edits += 1
        self.census.take(inbox.entities)
        # After an error they all stay in the inbox, to be tried again once the game has mended it.
        for entity in self.families.with_descendants(inbox.entities):
            self._update_entity(entity)
        inbox.entities.clear()
        for position in self.newly_seen:
            position._is_new = False
        self.newly_seen.clear()

    def _update_entity(self, entity: int) -> None:
        components = self.census.components(entity)
        self.positions.forget_if_replaced(entity, components)
        parent = None if components is None else parent_in(components)
        self.families.set_parent(entity, parent)
        lineage: Lineage | None = None
        whole = True
        if parent is not None:
            lineage, whole = self.positions.lineage(entity, parent)
        position: Position | None = None
        if components is not None and self._note_components(components) and whole:
            position = self.positions.find(entity, components)

        old = self.bodies_of(entity)
        first: Body | None = None
        if components is not None and position is not None:
            for kind, component in components.items():
                if isinstance(component, Shape):
                    key = i64(entity) << KIND_BITS | self._number_of(kind)
                    body = self._bind(_take_body(old, key), key, component, position, lineage)
                    body.sibling = first
                    first = body
        for body in old:
            self._retire(body)
        if first is not None:
            self.bodies[entity] = first
        elif old:
            del self.bodies[entity]

    def _note_components(self, components: Components) -> bool:
        """Returns whether there is a shape among them."""
        has_shape = False
        for component in components.values():
            if isinstance(component, Position):
                require_constructed(component)
                self.newly_seen.append(component)
            elif isinstance(component, Shape):
                require_constructed(component)
                has_shape = True
        return has_shape

    def _number_of(self, kind: type) -> i64:
        number = self.kind_numbers.get(kind)
        if number is None:
            number = self.kind_numbers[kind] = len(self.kinds)
            self.kinds.append(kind)
        return number

    def _bind(
        self, body: Body | None, key: i64, shape: Shape, position: Position, lineage: Lineage | None
    ) -> Body:
        """Make a body, or point an old one at what may be other components."""
        if body is None:
            body = Body(self.inbox, key, shape, position, _NO_FORM)
            restarts = True
        else:
            restarts = position is not body.position or not _same_lineage(lineage, body.lineage)
            if shape is body.shape and not restarts:
                return body
            body.stop_watching()
            if shape is not body.shape:
                body.times_enabled = wrapped(shape._times_enabled)
        body.shape = shape
        body.position = position
        body.lineage = lineage
        body.family = body.entity() if lineage is None else lineage.entities[-1]
        body.start_watching()
        body.changed()
        if restarts:
            x, y = first_place(position)
            body.x, body.y = (x, y) if lineage is None else lineage.to_world_at_first(x, y)
            body.stirred_in = -1
            body.stir(self.frame)
            body.pathless = not (position._is_new and is_near_enough(body.x, body.y))
            body.arriving = True
            body.footing = None
            body.teleports = wrapped(i64(body.teleports) + 1)
        return body

    def _retire(self, body: Body) -> None:
        body.stop_watching()
        body.queued = False
        body.sibling = body.footing = None
        self._withdraw(body)

    def _withdraw(self, body: Body) -> None:
        unfile(body)
        body.stir(self.frame)
        body.form = _NO_FORM
        body.reshaped = body.elaborate = True
        self.lifts.forget(body)
        if self.swept:
            self.swept.pop(body, None)

    def refresh_bodies(self) -> None:
        bodies = self.inbox.bodies
        if not bodies:
            return
        frame = self.frame
        refiled = False
        for body in bodies:
            if not body.queued:
                continue
            body.queued = False
            body.stir(frame)
            grid = body.grid
            x, y = body.position._x, body.position._y
            if body.elaborate or grid is None or not is_near_enough(x, y):
                refiled = refiled or body.reshaped
                self._refresh_in_full(body)
            else:
                body.x = x
                body.y = y
                form = body.form
                grid.move(
                    i64(body.slot), x + form.left, y + form.top, x + form.right, y + form.bottom
                )
        bodies.clear()
        if refiled:
            self.index.tidy()

    def _refresh_in_full(self, body: Body) -> None:
        shape, lineage = body.shape, body.lineage
        from_x, from_y = body.x, body.y
        x, y = body.position._x, body.position._y
        if lineage is not None:
            x, y = lineage.to_world(x, y)
        was_there = body.grid is not None or body.arriving
        travelled = was_there and body.times_enabled == wrapped(shape._times_enabled)
        body.times_enabled = wrapped(shape._times_enabled)
        body.x, body.y = x, y
        if body.teleported:
            body.start_x, body.start_y = x, y
            body.pathless = False
        elif not travelled:
            body.pathless = True
        travelled = travelled and not body.teleported
        body.teleported = body.arriving = False
        if not is_near_enough(x, y) or (body.reshaped and not self._reshape(body)):
            self._withdraw(body)
            return
        form = body.form
        one_way = form.any_flags() & ONE_WAY != 0
        body.elaborate = one_way or lineage is not None
        if not travelled:
            self.lifts.forget(body)
        elif one_way and (x != from_x or y != from_y):
            self.lifts.note_move(body, from_x, from_y)
        self.index.file(
            body,
            shape._layer,
            shape._collides_with,
            shape._static,
            x + form.left,
            y + form.top,
            x + form.right,
            y + form.bottom,
        )

    def _reshape(self, body: Body) -> bool:
        """Returns whether the body has any extent."""
        shape, basis = body.shape, body.basis()
        form = shape._form
        if form is None or not shape._enabled or basis.collapses:
            return False
        body.form = form.under(basis)
        body.reshaped = False
        tiles = tiles_of(form)
        body.has_sensor_tiles = tiles is not None and tiles.has_sensor_tiles()
        if shape._swept:
            self.swept[body] = None
        elif self.swept:
            self.swept.pop(body, None)
        return True

    def bodies_of(self, entity: int) -> list[Body]:
        """Whether they can collide just now or not."""
        bodies: list[Body] = []
        body = self.bodies.get(entity)
        while body is not None:
            bodies.append(body)
            body = body.sibling
        return bodies

    def family_bodies(self, entity: int) -> list[Body]:
        """Those of an entity and its descendants that can collide."""
        return [
            body
            for member in self.families.with_descendants([entity])
            for body in self.bodies_of(member)
            if body.grid is not None
        ]

    def locate(self, entity: int) -> tuple[Position, Lineage | None]:
        """An entity's Position and ancestors, even if it is deleted and waiting to go."""
        components = self.census.table.get(entity)
        if components is None:
            raise ValueError(f"entity {entity} does not exist in this world")
        position = self.positions.find(entity, components)
        if position is None:
            raise ValueError(f"entity {entity} has no Position")
        parent = parent_in(components)
        return position, None if parent is None else self.positions.lineage(entity, parent)[0]

    def teleport(self, entity: int, x: float, y: float) -> None:
        position, _ = self.locate(entity)
        self.positions.write(entity, position, x, y)
        position._first_x, position._first_y = x, y
        # Its watchers are the bodies of its descendants too.
        for watcher in watchers_of(position):
            if isinstance(watcher, Body):
                watcher.teleported = watcher.elaborate = True
                watcher.teleports = wrapped(i64(watcher.teleports) + 1)
                watcher.footing = None
                watcher.moved()
        self.refresh_bodies()

    def arrive_without_path(self, position: Position) -> None:
        """A mover has found its own way there, so there is no straight path to sweep."""
        if position._more_watchers is None:
            self._drop_path(position._watcher)
        else:
            for watcher in watchers_of(position):
                self._drop_path(watcher)

    def _drop_path(self, watcher: Watcher | None) -> None:
        if isinstance(watcher, Body) and watcher.inbox is self.inbox:
            watcher.stir(self.frame)
            watcher.pathless = True

    def release(self) -> None:
        """Let go of all components: they may live on in other worlds."""
        for entity in self.bodies:
            for body in self.bodies_of(entity):
                self._retire(body)
        self.bodies.clear()
        self.inbox.bodies.clear()
        self.families.release()


def _take_body(bodies: list[Body], key: i64) -> Body | None:
    for i in range(len(bodies)):
        if bodies[i].key == key:
            return bodies.pop(i)
    return None


def _same_lineage(one: Lineage | None, other: Lineage | None) -> bool:
    if one is None or other is None:
        return one is other
    if one.entities != other.entities:
        return False
    return all([one.positions[i] is other.positions[i] for i in range(len(one.positions))])
