"""What `esper_link/` assumes about esper. Run these before allowing a new version."""

import esper
import pytest


class Health:
    pass


class Armour:
    pass


class Unused:
    pass


class Idle(esper.Processor):
    def process(self):
        pass


class Listener:
    def hear(self):
        return self


def is_cached(canary):
    return esper._cache_dirty is False and esper._get_component_cache.get(Unused) is canary


def test_an_entity_is_a_dict_of_components_by_exact_type():
    class Shield(Armour):
        pass

    health, shield = Health(), Shield()
    entity = esper.create_entity(health, shield)
    assert esper._entities == {entity: {Health: health, Shield: shield}}
    assert type(esper._entities) is dict and type(esper._entities[entity]) is dict


def test_an_alias_is_the_key_of_its_component():
    entity, health = esper.create_entity(), Health()
    esper.add_component(entity, health, type_alias=Armour)
    assert esper._entities[entity] == {Armour: health}


def test_an_entity_keeps_its_dict_and_its_place_in_the_table():
    first, second = esper.create_entity(Health()), esper.create_entity()
    components = esper._entities[first]
    esper.remove_component(first, Health)
    esper.add_component(first, Armour())
    assert esper._entities[first] is components
    assert list(esper._entities) == [first, second]


def test_a_new_entity_comes_last_with_a_higher_id_and_a_dict_of_its_own():
    first, second = esper.create_entity(), esper.create_entity()
    components = esper._entities[second]
    esper.delete_entity(second, immediate=True)
    third = esper.create_entity()
    assert list(esper._entities) == [first, third]
    assert first < second < third
    assert esper._entities[third] is not components


def test_adding_a_component_cannot_bring_an_entity_back():
    entity = esper.create_entity()
    esper.delete_entity(entity, immediate=True)
    with pytest.raises(KeyError):
        esper.add_component(entity, Health())
    assert esper._entities == {}


def test_a_query_that_finds_nothing_stays_cached_while_nothing_changes():
    esper.create_entity(Health())
    canary = esper.get_component(Unused)
    esper.get_component(Health)
    esper.get_components(Health, Armour)
    esper.process()
    assert is_cached(canary)


CHANGES = {
    "create": lambda entity: esper.create_entity(),
    "delete at once": lambda entity: esper.delete_entity(entity, immediate=True),
    "delete and process": lambda entity: (esper.delete_entity(entity), esper.process()),
    "add": lambda entity: esper.add_component(entity, Armour()),
    "replace": lambda entity: esper.add_component(entity, Health()),
    "remove": lambda entity: esper.remove_component(entity, Health),
    "try to remove": lambda entity: esper.try_remove_component(entity, Health),
    "clear": lambda entity: esper.clear_database(),
    "switch": lambda entity: esper.switch_world("other"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_ends_a_cached_query_for_good(change):
    entity = esper.create_entity(Health())
    canary = esper.get_component(Unused)
    CHANGES[change](entity)
    assert not is_cached(canary)
    assert esper.get_component(Unused) is not canary
    assert not is_cached(canary)


def test_a_change_is_still_seen_after_a_visit_to_another_world():
    canary = esper.get_component(Unused)
    esper.create_entity()
    esper.switch_world("other")
    esper.get_component(Unused)
    esper.switch_world("test")
    assert not is_cached(canary)


def test_a_deferred_deletion_only_adds_to_the_dead():
    entity = esper.create_entity(Health())
    canary = esper.get_component(Unused)
    esper.delete_entity(entity)
    assert esper._dead_entities == {entity}
    assert entity in esper._entities and is_cached(canary)


def test_the_dead_leave_their_set_only_with_a_change_to_the_table():
    entity, dead = esper.create_entity(), esper._dead_entities
    esper.delete_entity(entity)
    esper.add_component(entity, Health())
    canary = esper.get_component(Unused)
    assert dead == {entity}
    esper.clear_dead_entities()
    assert esper._dead_entities is dead and not dead
    assert not is_cached(canary)


def test_clearing_replaces_the_counter_but_keeps_the_table():
    table, counter = esper._entities, esper._entity_count
    esper.create_entity()
    assert esper._entity_count is counter
    esper.clear_database()
    assert esper._entities is table and esper._entity_count is not counter


@pytest.mark.parametrize("name", ["_entities", "_dead_entities", "_entity_count", "_processors"])
def test_a_switch_rebinds_a_global_and_coming_back_restores_it(name):
    module_globals = vars(esper)
    before = module_globals[name]
    esper.switch_world("other")
    assert module_globals[name] is not before
    esper.switch_world("test")
    assert module_globals[name] is before


def test_a_world_that_was_left_is_stored_by_name_with_its_counter_and_processors():
    processor = Idle()
    esper.add_processor(processor)
    esper.clear_database()
    name, counter = vars(esper)["current_world"], esper._entity_count
    esper.switch_world("other")
    assert (name, esper.current_world) == ("test", "other")
    assert esper._context_map[name][0] is counter
    assert esper._context_map[name][6] == [processor]


def test_a_deleted_world_is_not_stored_and_its_name_gets_a_new_counter():
    counter = esper._entity_count
    esper.switch_world("other")
    esper.delete_world("test")
    assert "test" not in esper._context_map
    esper.switch_world("test")
    assert esper._entity_count is not counter


def test_the_processors_are_a_list_that_clearing_keeps():
    processor = Idle()
    esper.add_processor(processor)
    esper.clear_database()
    assert esper._processors == [processor]
    esper.remove_processor(Idle)
    assert esper._processors == []


def test_handlers_are_a_set_of_references_that_are_called_to_be_followed():
    listener = Listener()
    esper.set_handler("event", listener.hear)
    esper.set_handler("event", is_cached)
    references = esper.event_registry["event"]
    assert type(references) is set
    assert {reference() for reference in references} == {listener.hear, is_cached}


def test_a_handler_that_is_removed_or_dies_leaves_the_set():
    listener = Listener()
    esper.set_handler("event", listener.hear)
    esper.set_handler("event", is_cached)
    esper.remove_handler("event", is_cached)
    (reference,) = esper.event_registry["event"]
    del listener
    assert reference() is None
    assert not esper.event_registry.get("event")


def test_each_world_has_its_own_handlers():
    esper.set_handler("event", is_cached)
    esper.switch_world("other")
    assert esper.event_registry == {}


class Spy(set):
    """Fails on any way to change a set but the two that the journal hears, and `clear`."""

    def __init__(self, entities, calls):
        super().__init__(entities)
        self.calls = calls

    def add(self, entity):
        self.calls.append(entity)
        super().add(entity)

    def discard(self, entity):
        self.calls.append(entity)
        super().discard(entity)

    remove = pop = update = difference_update = __ior__ = __isub__ = None


@pytest.mark.parametrize(
    "change",
    [
        lambda entity: esper.delete_entity(entity, immediate=True),
        lambda entity: (esper.delete_entity(entity), esper.clear_dead_entities()),
        lambda entity: esper.add_component(entity, Health()),
        lambda entity: esper.add_component(entity, Armour()),
        lambda entity: esper.add_component(entity, Unused(), type_alias=Armour),
        lambda entity: esper.remove_component(entity, Health),
        lambda entity: esper.try_remove_component(entity, Health),
    ],
)
def test_a_change_to_an_entity_is_one_call_on_a_set_that_stays_in_place(change):
    calls, entity = [], esper.create_entity(Health())
    esper.create_entity(Health(), Armour())
    spies = {kind: Spy(members, calls) for kind, members in esper._components.items()}
    esper._components.update(spies)
    change(entity)
    assert calls == [entity]
    assert all(esper._components[kind] is spy for kind, spy in spies.items())


def test_spawns_and_deferred_deletions_are_calls_of_add():
    calls = []
    esper._components[Health] = Spy([], calls)
    esper._dead_entities = Spy([], calls)
    entity = esper.create_entity(Health())
    esper.delete_entity(entity)
    assert calls == [entity, entity]


def test_an_emptied_set_is_dropped_and_its_successor_ends_a_cached_query():
    entity = esper.create_entity(Health())
    esper._components[Health] = Spy([entity], [])
    esper.remove_component(entity, Health)
    assert esper._components == {}
    canary = esper.get_component(Unused)
    esper.add_component(entity, Health())
    assert type(esper._components[Health]) is set and not is_cached(canary)


def test_replaced_sets_stay_with_their_world_and_only_that_of_the_dead_outlasts_clearing():
    health = esper._components[Health] = Spy([], [])
    dead = esper._dead_entities = Spy([], [])
    esper.switch_world("other")
    assert esper._components == {} and type(esper._dead_entities) is set
    esper.switch_world("test")
    assert esper._components[Health] is health and esper._dead_entities is dead
    esper.clear_database()
    assert esper._components == {} and esper._dead_entities is dead
