"""All that is known about one esper world, and the few calls through which the rest uses it."""

from __future__ import annotations

from typing import Final, NamedTuple, final

from mypy_extensions import i64

from .broadphase.broad_phase import BroadPhase
from .broadphase.hash_grid import Entry
from .broadphase.layers import SWEPT
from .colliders.collider import Collider
from .colliders.observer import ColliderListener, EntityObserver
from .colliders.parent_chain import ParentChain
from .colliders.positions import parent_in
from .colliders.registry import ColliderRegistry
from .components.position import Position
from .contacts.contact_log import ContactLog
from .contacts.detect import ContactFinder
from .contacts.mover_contacts import MoverContact
from .contacts.pair_cache import PairCache
from .esper_link.journal import Components
from .events.dispatcher import EventDispatcher
from .events.handlers import Handlers
from .events.hit_lists import HitLists
from .geometry.basis import IDENTITY
from .geometry.polyline import Place
from .geometry.scalars import Bounds


class Settings(NamedTuple):
    """The arguments of a CollisionProcessor, checked."""

    cell_size: float | None
    least_depth: float
    position_class: type | None
    max_hits: int


@final
class CollisionWorld:
    """One frame is: sync, find contacts, dispatch.

    Every answer assumes a `sync` since the game last ran, which `Worlds.synced` sees to. The
    methods that move things leave the world in sync.
    """

    def __init__(self, settings: Settings, handlers: Handlers, listener: ColliderListener) -> None:
        self.least_depth: Final = settings.least_depth
        self.listener: Final = listener
        self.broad_phase: Final = BroadPhase(settings.cell_size)
        self.registry: Final = ColliderRegistry(self.broad_phase, settings.position_class, listener)
        self.pair_cache: Final = PairCache(settings.max_hits)
        paths = self.registry.proxy_sync.paths
        self.finder: Final = ContactFinder(
            self.broad_phase, paths, self.pair_cache, settings.least_depth
        )
        self.dispatcher: Final = EventDispatcher(self.registry, self.pair_cache, handlers)
        self.lists: Final = HitLists(self.pair_cache)
        self.observers: Final[dict[object, EntityObserver]] = {}
        self.has_processor = False
        self.in_frame = False

    # The frame

    def sync(self) -> None:
        """Catch up with esper and with the components. Costs next to nothing if nothing changed."""
        self.registry.sync()

    def sync_foreign(self) -> None:
        """Also read a game's own position objects, which cannot report their changes."""
        self.sync()
        for mirror in self.registry.positions.foreign.values():
            mirror.reread()
        self.registry.proxy_sync.refresh()

    def has_foreign_positions(self) -> bool:
        return len(self.registry.positions.foreign) > 0

    def sync_foreign_of(self, entity: i64) -> None:
        """The same for one entity, in a world that is otherwise in sync."""
        if self.has_foreign_positions() and entity in self.registry.positions.foreign:
            self.registry.positions.foreign[entity].reread()
            self.registry.proxy_sync.refresh()

    def run_frame(self) -> None:
        if self.in_frame:
            raise RuntimeError("process was called from a hit handler of the same world")
        self.in_frame = True
        try:
            self.sync_foreign()
            self.lists.listings.clear()
            self.finder.run()
            self.listener.on_frame_end()
            self.dispatcher.announce()
        finally:
            self.in_frame = False
            self.registry.expire_waiting_starts()

    def release(self) -> None:
        """Let go of all components: they may live on in other worlds."""
        self.registry.release()
        self.observers.clear()

    # Finding colliders

    def query_box(self, box: Bounds, layers: i64, out: list[Entry]) -> None:
        """Append, in no fixed order, the colliders that touch a box and may be on those layers."""
        self.broad_phase.query_box_except(box, layers, 0, out)

    def last_path(self, collider: Collider) -> list[Place]:
        """The way that a swept collider came in the last frame, if it travelled."""
        path = self.finder.continuous.last_paths.get(collider.key)
        return [] if path is None else path.drawn()

    def first_collider(self, entity: int) -> Collider | None:
        """The others follow through `sibling`. Not all need be active."""
        return self.registry.colliders.get(entity)

    def collider(self, key: i64) -> Collider | None:
        """The active collider with a key."""
        collider = self.registry.find(key)
        return collider if collider is not None and collider.is_active() else None

    def family_colliders(self, entity: int) -> list[Collider]:
        """The active colliders of an entity and its descendants."""
        members = self.registry.hierarchy.with_descendants([entity])
        colliders = [each for member in members for each in self.registry.colliders_of(member)]
        return [collider for collider in colliders if collider.is_active()]

    # Entities

    def components(self, entity: int) -> Components:
        """Also of an entity that is deleted and waiting to go. Raises if there is none."""
        components = self.registry.view.table.get(entity)
        if components is None:
            raise ValueError(f"entity {entity} does not exist in this world")
        return components

    def locate(self, entity: int) -> tuple[Position, ParentChain | None]:
        """An entity's Position and ancestors, even if it is deleted. Raises if it has none."""
        components, positions = self.components(entity), self.registry.positions
        position, parent = positions.find(entity, components), parent_in(components)
        if position is None:
            raise ValueError(f"entity {entity} has no Position")
        return position, None if parent is None else positions.parents(entity, parent)[0]

    def position_in(self, entity: int, components: Components) -> Position | None:
        """A game's own position object is stood in for by a Position."""
        return self.registry.positions.find(entity, components)

    def is_child(self, entity: int) -> bool:
        links = self.registry.hierarchy.links
        return len(links) > 0 and entity in links

    def parent_of(self, entity: int) -> int:
        return self.registry.hierarchy.links[entity].parent

    def set_body_trait(self, entity: int, trait: i64) -> None:
        """Crowds and balls get layer groups of their own, which their search for walls can skip."""
        for collider in self.registry.colliders_of(entity):
            if collider.body_trait != trait:
                collider.body_trait = trait
                collider.changed()

    # Observers

    def observer(self, name: object) -> EntityObserver | None:
        return self.observers.get(name)

    def add_observer(self, name: object, observer: EntityObserver) -> None:
        """It is told of all entities now, and of each change from then on."""
        view = self.registry.view
        for entity in list(view.table):
            observer.on_entity(entity, view.components(entity))
        self.registry.observers.append(observer)
        self.observers[name] = observer
        self.sync()

    def look_again(self, entity: int) -> None:
        """Show an entity to the observers again at the next sync."""
        self.registry.dirty.entities[entity] = None

    def free_later(self, thing: object) -> None:
        """Keep what an observer has dropped until the sync is over: `__del__` may do anything."""
        if thing is not None:
            self.registry.departed.append(thing)

    # Moving

    def move_to(self, entity: i64, position: Position, x: float, y: float) -> None:
        """Set an entity's Position, as the game would by assignment."""
        self.registry.positions.write(entity, position, x, y)
        self.registry.proxy_sync.refresh()

    def has_swept(self) -> bool:
        """If not, `move_along` has no use for corners."""
        return self.broad_phase.has_trait(SWEPT)

    def move_along(
        self, entity: i64, position: Position, x: float, y: float, corners: list[Place] | None
    ) -> None:
        """Set the Position of a mover, which has found its own way there.

        `corners` are where it turned on the way, as world offsets from where it began.
        """
        offsets: list[Place] | None = None
        if self.has_swept():
            end = x - position._x, y - position._y
            parents = self.locate(entity)[1]
            if parents is not None:
                end = parents.orient(IDENTITY).apply(end[0], end[1])
            offsets = [end] if corners is None else [*corners, end]
        self.registry.proxy_sync.before_move_along(position, offsets)
        self.move_to(entity, position, x, y)

    def teleport(self, entity: i64, x: float, y: float) -> None:
        """Set an entity's Position with no path, for it or its children."""
        position = self.locate(entity)[0]
        self.registry.positions.write(entity, position, x, y)
        self.registry.proxy_sync.teleported(position)

    def add_mover_contact(self, contact: MoverContact) -> None:
        """Make what stopped a mover a hit of the next frame."""
        self.contact_log().add_mover_contact(contact)

    def contact_log(self) -> ContactLog:
        """Where to note what stops a mover, without making a MoverContact."""
        cache = self.pair_cache
        if cache.log.count > cache.log.thin_at:
            cache.log = cache.log.thinned()
        return cache.log
