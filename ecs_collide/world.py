"""All that is known about one esper world, and the few calls through which the rest uses it."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from .broadphase.broad_phase import BroadPhase
from .broadphase.hash_grid import Entry
from .colliders.collider import KIND_BITS, Collider, EditListener
from .colliders.listener import ColliderListener
from .colliders.parent_chain import ParentChain
from .colliders.registry import ColliderRegistry
from .components.position import Position
from .contacts.detect import ContactFinder
from .contacts.mover_contacts import MoverContact
from .contacts.pair_cache import PairCache
from .esper_link.change_scan import Components
from .events.dispatcher import EventDispatcher
from .events.handlers import Handlers
from .geometry.scalars import Bounds


@final
class Settings:
    """The arguments of a CollisionProcessor, checked."""

    def __init__(
        self,
        cell_size: float | None,
        least_depth: float,
        position_class: type | None,
        max_hits: i64,
    ) -> None:
        self.cell_size = cell_size
        self.least_depth = least_depth
        self.position_class = position_class
        self.max_hits = max_hits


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
        self.registry.dirty.settler = self.pair_cache
        self.finder: Final = ContactFinder(self.registry, self.pair_cache, settings.least_depth)
        self.dispatcher: Final = EventDispatcher(self.registry, self.pair_cache, handlers)
        self.has_processor = False
        self.in_frame = False

    # The frame

    def sync(self) -> None:
        """Catch up with esper and with the components. Costs next to nothing if nothing changed."""
        self.registry.sync()

    def sync_foreign(self) -> None:
        """Also read a game's own position objects, which cannot report their changes."""
        self.sync()
        self.registry.positions.reread_all()
        self.registry.proxy_sync.refresh()

    def sync_foreign_of(self, entity: i64) -> None:
        """The same for one entity, in a world that is otherwise in sync."""
        if self.registry.positions.stand_ins:
            self.registry.positions.reread(entity)
            self.registry.proxy_sync.refresh()

    def run_frame(self) -> None:
        if self.in_frame:
            raise RuntimeError("process was called from a hit handler of the same world")
        self.in_frame = True
        try:
            self.sync_foreign()
            self.finder.run()
            self.listener.on_frame_end()
            self.dispatcher.announce()
        finally:
            self.in_frame = False

    def release(self) -> None:
        """Let go of all components: they may live on in other worlds."""
        self.registry.release()
        self.registry.dirty.settler = EditListener()

    # Finding colliders

    def query_box(self, box: Bounds, layers: i64, out: list[Entry]) -> None:
        """Append, in no fixed order, the colliders that touch a box and may be on those layers."""
        self.broad_phase.query_box(box[0], box[1], box[2], box[3], layers, out)

    def first_collider(self, entity: int) -> Collider | None:
        """The others follow through `sibling`. Not all need be active."""
        return self.registry.colliders.get(entity)

    def collider(self, key: i64) -> Collider | None:
        """The active collider with a key."""
        collider = self.first_collider(key >> KIND_BITS)
        while collider is not None and collider.key != key:
            collider = collider.sibling
        return collider if collider is not None and collider.is_active() else None

    def family_colliders(self, entity: int) -> list[Collider]:
        """The active colliders of an entity and its descendants."""
        return self.registry.family_colliders(entity)

    # Entities

    def components(self, entity: int) -> Components:
        """Also of an entity that is deleted and waiting to go. Raises if there is none."""
        return self.registry.components_of(entity)

    def locate(self, entity: int) -> tuple[Position, ParentChain | None]:
        """An entity's Position and ancestors. Raises if it has no Position."""
        return self.registry.locate(entity)

    # Moving

    def move_to(self, entity: i64, position: Position, x: float, y: float) -> None:
        """Set an entity's Position, as the game would by assignment."""
        self.registry.positions.write(entity, position, x, y)
        self.registry.proxy_sync.refresh()

    def has_swept(self) -> bool:
        """If not, `move_along` has no use for corners."""
        return len(self.registry.proxy_sync.swept) > 0

    def move_along(
        self,
        entity: i64,
        position: Position,
        x: float,
        y: float,
        corners: list[tuple[float, float]] | None,
    ) -> None:
        """Set the Position of a mover, which has found its own way there.

        `corners` are where it turned on the way, as world offsets from where it began.
        """
        self.registry.positions.write(entity, position, x, y)
        self.registry.proxy_sync.walked(position)
        self.registry.proxy_sync.refresh()

    def teleport(self, entity: i64, x: float, y: float) -> None:
        """Set an entity's Position with no path, for it or its children."""
        self.registry.teleport(entity, x, y)

    def add_mover_contact(self, contact: MoverContact) -> None:
        """Make what stopped a mover a hit of the next frame."""
        self.pair_cache.bumps.add(contact)
