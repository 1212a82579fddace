"""How hard the members of a crowd pressed on one another in the last step."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from ..colliders.keys import entity_of
from ..contacts.mover_contacts import MoverContact
from ..geometry.tolerances import INFINITY
from ..motion.move_result import Move
from ..results import Contact
from ..world import CollisionWorld
from .crowd_neighbours import ClosestPieces


@final
class Pushes:
    """Plain data, in order of keys, that is never changed once its step is over."""

    def __init__(self) -> None:
        self.keys_a = vec[i64]()
        self.keys_b = vec[i64]()
        self.amounts = vec[float]()
        self.by_entity: dict[int, list[tuple[int, int]]] | None = None

    def add(self, key_a: i64, key_b: i64, amount: float) -> None:
        self.keys_a = append(self.keys_a, key_a)
        self.keys_b = append(self.keys_b, key_b)
        self.amounts = append(self.amounts, amount)

    def against(self, entity: int) -> list[tuple[int, int]]:
        """The entity's own key and the other's, for each push on it."""
        by_entity = self.by_entity
        if by_entity is None:
            by_entity = self.by_entity = {}
            for i in range(len(self.amounts)):
                a, b = self.keys_a[i], self.keys_b[i]
                by_entity.setdefault(entity_of(a), []).append((a, b))
                by_entity.setdefault(entity_of(b), []).append((b, a))
        return by_entity.get(entity, [])


NO_PUSHES: Final = Pushes()


def add_crowd_contacts(world: CollisionWorld, pushes: Pushes, entity: int, move: Move) -> None:
    """Give a member's Move a contact for each other member that pressed on it."""
    for own_key, other_key in pushes.against(entity):
        own, other = world.collider(own_key), world.collider(other_key)
        if own is None or other is None:
            continue
        form = own.form
        found = ClosestPieces(own, other, max(form.right - form.left, form.bottom - form.top))
        if found.gap < INFINITY:
            x, y = other.x + found.point_x, other.y + found.point_y
            contact = Contact(found.normal_x, found.normal_y, 0.0, x, y)
            move._contacts.append(MoverContact(own, own.x, own.y, other, contact, 0.0, 0.0))
