"""A whole world at one moment, with the values of its components and of their parts."""

from copy import deepcopy
from typing import Final, final

from ..components.component import Component, require_init
from ..components.shape import Shape
from ..esper_link.journal import Components
from ..esper_link.rewriting import EntityTable
from . import game_objects
from .game_objects import EMPTY, Contents, Memo, contents_of, find_components, groups_of
from .memory import Memory, plain, shapes_in
from .values import SavedComponent, SavedShape, add_record, value_record

Rows = dict[int, Components]


@final
class SavedWorld:
    """It saves the values that the table's components have as it is made.

    types: the listed ones.
    references: objects besides components that no copy may duplicate.
    """

    def __init__(
        self, table: EntityTable, memory: Memory, types: tuple[type, ...], references: list[object]
    ) -> None:
        self.table: Final = table
        self.memory: Final = memory
        self.references: Final = references
        # The shape type that each number in the memory's keys stands for.
        self.kinds: dict[int, type] = {}
        self.values: Final[list[SavedComponent]] = []
        # By the id of the shape. Parts come before their owners.
        self.shapes: Final[dict[int, SavedShape]] = {}
        self.outermost: Final[list[SavedShape]] = []
        # Components that a game keeps and no entity has just now: a box for crouching, say.
        self.spares: Final[list[object]] = []
        # The Groups of its Sprites. A restore into this world must not duplicate them.
        self.groups: Final[Memo] = {}
        # The game's objects that are written in place, by id: those of listed types, and library
        # components of a subclass. Then what each held.
        self.objects: Final[dict[int, object]] = {}
        self.contents: list[Contents] = []
        # The listed components that cannot be: by the id of each, a copy of it.
        self.replaced: Final[dict[int, object]] = {}
        # The exact types that were found to be listed, and those that esper holds shapes under.
        self.listed: Final[dict[type, None]] = {}
        self.shape_kinds: Final[dict[type, None]] = {}
        for shape in shapes_in(memory):
            self._add(shape)
        for components in table.rows.values():
            for kind, component in components.items():
                if isinstance(component, Shape):
                    self.shape_kinds[kind] = None
                if isinstance(component, Component):
                    self._add(component)
                elif isinstance(component, types) or kind in types:
                    self.listed[type(component)] = None
                    self._add(component)
        if self.objects:
            self._copy_objects()

    def _add(self, thing: object) -> None:
        if not isinstance(thing, Component):
            self.objects[id(thing)] = thing
        elif not isinstance(thing, Shape):
            self._note_class(thing)
            self.values.append(value_record(thing))
        elif id(thing) not in self.shapes:
            self._note_class(thing)
            self.outermost.append(saved := add_record(self.shapes, thing))
            for part in [] if saved.parts is None else saved.parts.subclassed:
                self._note_class(part)

    def _note_class(self, component: Component) -> None:
        require_init(component)
        if type(component).__module__ != "ecs_collide":
            self.objects[id(component)] = component

    def _copy_objects(self) -> None:
        seen = self._references()
        shallow: list[Contents] = []
        # Each round may find more, of subclasses that hold things in turn.
        while len(shallow) < len(self.objects):
            known = len(self.spares)
            for key in list(self.objects)[len(shallow) :]:
                contents = contents_of(self.objects[key])
                if contents is None:
                    self.replaced[key] = self.objects.pop(key)
                    find_components(seen.pop(key), seen, self.spares)
                else:
                    shallow.append(contents)
                    find_components(contents, seen, self.spares)
            for spare in self.spares[known:]:
                self._add(spare)
        memo = self._references()
        for thing in memo.values():
            for group in groups_of(thing):
                if id(group) in self.objects:
                    raise TypeError(
                        f"a {type(group).__name__} of Sprites that are components cannot be "
                        "listed: list the Sprites' class, and they go back into their Groups"
                    )
                self.groups[id(group)] = group
        memo.update(self.groups)
        self.contents = self._copies(shallow, memo)
        self.replaced.update(self._replacements(memo))

    def _references(self) -> Memo:
        """A memo under which a copy refers to the same components as its original."""
        memo: Memo = {id(thing): thing for thing in [*self.references, *self.spares]}
        for components in self.table.rows.values():
            for component in components.values():
                memo[id(component)] = component
        for key, saved in self.shapes.items():
            memo[key] = saved.shape
        for key in self.replaced:
            memo.pop(key, None)
        return memo

    def _copies(self, contents: list[Contents], memo: Memo) -> list[Contents]:
        pairs = zip(self.objects.values(), contents, strict=True)
        return [game_objects.copy_contents(owner, held, memo) for owner, held in pairs]

    def _replacements(self, memo: Memo) -> Memo:
        return {key: game_objects.copy_part(old, old, memo) for key, old in self.replaced.items()}

    def write_back(self) -> Rows:
        """Returns the components that each entity is to have. If it raises, nothing has changed."""
        rows = self.table.rows
        if self.objects or self.replaced:
            memo = self._references() | self.groups
            contents = self._copies(self.contents, memo)
            if self.replaced:
                rows = _substituted(rows, self._replacements(memo))
            game_objects.overwrite_all(list(self.objects.values()), contents)
        for value in self.values:
            value.write(value.component)
        has_same_parts = all(saved.shape._saved_parts is saved.parts for saved in self.outermost)
        for shape in self.outermost if has_same_parts else list(self.shapes.values()):
            shape.write_back()
        return rows

    def all_saved(self) -> dict[int, SavedComponent]:
        """The records of the library's components, by the id of each."""
        found: dict[int, SavedComponent] = {id(saved.component): saved for saved in self.values}
        found.update(self.shapes)
        return found

    def twin(self) -> "SavedWorld":
        """The same, on new components that hold the saved values."""
        twins, saved = self._references(), self.all_saved()
        for key, thing in self.objects.items():
            twins[key] = game_objects.blank_like(thing)
        for key, record in saved.items():
            if key not in self.objects:
                twins[key] = game_objects.blank_like(record.component)
            record.construct(twins[key], twins)
        contents = self._copies(self.contents, twins)
        for i, key in enumerate(self.objects):
            game_objects.overwrite(twins[key], contents[i], EMPTY)
        twins.update(self._replacements(twins))
        rows = _substituted(self.table.rows, twins)
        table = EntityTable(rows, self.table.dying, self.table.next_id)
        memory = deepcopy(plain(self.memory), twins)
        twin = SavedWorld(table, memory, tuple(self.listed), self.references)
        twin.kinds = self.kinds
        return twin


def _substituted(rows: Rows, substitutes: Memo) -> Rows:
    return {
        entity: {kind: substitutes.get(id(old), old) for kind, old in components.items()}
        for entity, components in rows.items()
    }
