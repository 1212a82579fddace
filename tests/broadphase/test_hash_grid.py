"""The spatial hash, and the broad phase's choice of grids."""

import random

import pytest
from boxes import Boxes
from stepping import ROUNDS

from ecs_collide.broadphase.broad_phase import BroadPhase
from ecs_collide.broadphase.hash_grid import Entry
from ecs_collide.broadphase.layers import STATIC
from ecs_collide.broadphase.proxies import move_proxy

ANY = (1, 1, 0)


@pytest.mark.parametrize("origin", [0, -1000, 3e7, -9e14])
@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_search_finds_each_touching_box_once_through_any_changes(origin, seed):
    rng, boxes = random.Random(seed), Boxes()

    def box():
        # Multiples of four, so that sides often lie on those of cells and of each other.
        corner = [origin + 4 * rng.randint(-40, 40) for _ in range(2)]
        return *corner, 4 * rng.randint(0, 4), 4 * rng.randint(0, 4)

    found = 0
    for step in range(1200):
        choice, entries = rng.random(), list(boxes.boxes)
        if choice < (0.5 if step < 700 else 0.1) or not entries:
            boxes.add(*box())
        elif choice < 0.6:
            boxes.remove(rng.choice(entries))
        elif choice < 0.98:
            for entry in rng.choices(entries, k=rng.choice([1, 1, 60])):
                boxes.put(entry, *box())
        else:
            boxes.grid.end_frame()
        x, y, width, height = box()
        window = x, y, x + width * rng.choice([1, 1, 30]), y + height
        assert boxes.search(*window) == boxes.touched_by(*window)
        found += len(boxes.touched_by(*window))
    assert found > 500 and boxes.grid.count == len(boxes.boxes)


def test_a_freed_proxy_is_used_again_and_is_buffered_once():
    boxes = Boxes()
    for _ in range(100):
        boxes.remove(boxes.add(0, 0, 1, 1))
    grid = boxes.grid
    assert (grid.count, grid.used, grid.moved_count, grid.stale_count) == (0, 1, 1, 1)
    assert boxes.search(0, 0, 1, 1) == []


def test_a_path_starts_where_the_frame_began():
    boxes = Boxes()
    grid, proxy = boxes.grid, boxes.add(1, 2, 1, 1).proxy
    grid.end_frame()
    move_proxy(grid, proxy, 5.0, 5.0)
    move_proxy(grid, proxy, 9.0, 9.0)
    assert (grid.start(proxy), grid.place(proxy), grid.moved_count) == ((1, 2), (9, 9), 1)
    grid.end_frame()
    assert (grid.start(proxy), grid.moved_count) == ((9, 9), 0)


def test_it_rehashes_only_when_a_search_needs_that():
    boxes = Boxes()
    for n in range(200):
        boxes.add(20 * n, 0, 4, 4)
    assert len(boxes.search(0, 0, 9000, 9000)) == boxes.grid.stale_count == 200
    assert boxes.search(40, 0, 41, 0) == [2] and boxes.grid.stale_count == 0


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_search_jumps_over_kin_and_nothing_else_while_they_move(seed):
    rng, boxes, kins = random.Random(seed), Boxes(), {}
    for _ in range(1500):
        place = rng.randrange(-20, 20), rng.randrange(-4, 4), 4, 4
        if len(kins) < 150:
            kins[entry := boxes.add(*place)] = rng.choice([0, 1, 1, 1, 1, 1, 1, 2])
        elif rng.random() < 0.2:
            boxes.remove(entry := rng.choice(list(kins)))
            del kins[entry]
            continue
        else:
            entry = rng.choice(list(kins))
        entry.shape.collision_group = kins[entry]
        boxes.put(entry, *place)
        count = boxes.grid.search_except((0.0, 0.0, 9.0, 1.0), 1)
        found = sorted(boxes.grid.found[i] for i in range(count))
        others = {each.proxy for each, kin in kins.items() if kin != 1}
        assert found == [p for p in boxes.touched_by(0, 0, 9, 1) if p in others]


def insert(broad_phase, x, size, rules=ANY, entry=None):
    entry = entry or Entry()
    broad_phase.put(entry, rules, float(x), 0.0, (0.0, 0.0, float(size), float(size)))
    return entry


def query(broad_phase, x, layers=0xFFFFFFFF):
    found = []
    broad_phase.query_box_except((float(x), 0.0, float(x), 0.0), layers, 0, found)
    return set(found)


def test_unlike_sizes_and_rules_get_grids_of_their_own_until_those_are_empty():
    broad_phase = BroadPhase(16.0)
    entries = [insert(broad_phase, 0, size) for size in (0.01, 5, 16, 17, 1e9)]
    entries += [insert(broad_phase, 0, 5, rules) for rules in [(2, 1, 0), (1, 1, STATIC)]]
    assert entries[1].grid is entries[2].grid and len(broad_phase.grids()) == 6
    assert all(grid.widest <= grid.cell_size for grid in broad_phase.grids())
    assert query(broad_phase, 0) == set(entries) and query(broad_phase, 0, 2) == {entries[5]}
    for entry in entries[1:]:
        broad_phase.remove(entry)
    broad_phase.rebuild_if_needed()
    assert broad_phase.grids() == [entries[0].grid]


def test_an_entry_that_outgrows_its_grid_keeps_its_path():
    broad_phase = BroadPhase(16.0)
    entry = insert(broad_phase, 3, 5)
    small = entry.grid
    small.end_frame()
    insert(broad_phase, 50, 500, entry=entry)
    assert entry.grid is not small and entry.grid.start(entry.proxy) == (3, 0)
    assert query(broad_phase, 4) == set() and query(broad_phase, 540) == {entry}


@pytest.mark.parametrize(("given", "wanted"), [(None, 480), (16.0, 1024)])
def test_cells_are_fitted_to_the_boxes_unless_a_size_is_given(given, wanted):
    broad_phase = BroadPhase(given)
    entries = [insert(broad_phase, 1000 * n, 300) for n in range(50)]
    broad_phase.rebuild_if_needed()
    assert [grid.cell_size for grid in broad_phase.grids()] == [wanted]
    assert query(broad_phase, 7100) == {entries[7]}


def test_a_grid_that_lies_mostly_idle_is_packed_again():
    broad_phase = BroadPhase(16.0)
    entries = [insert(broad_phase, 20 * n, 5) for n in range(500)]
    for entry in entries[:-10]:
        broad_phase.remove(entry)
    broad_phase.rebuild_if_needed()
    assert [grid.used for grid in broad_phase.grids()] == [10]
    assert query(broad_phase, 20 * 499) == {entries[-1]}


@pytest.mark.parametrize("origin", [0, 9e14])
def test_the_hashed_cells_widen_to_fit_a_box_that_grows(origin):
    boxes = Boxes(0.0625)
    entries = [boxes.add(origin + n, 0, 0.03, 0.03) for n in range(100)]
    for size in (0.03, 0.06, 0.5, 3):
        boxes.put(entries[50], origin + 50, 0, size, size)
        window = origin + 50 + size, size, origin + 50 + size, size
        assert boxes.search(*window) == boxes.touched_by(*window) == [50]


def test_leaving_a_heap_one_by_one_soon_gives_way_to_a_fresh_start():
    boxes = Boxes()
    heap = [boxes.add(0, 0, 4, 4) for _ in range(300)]
    boxes.search(0, 0, 1, 1)
    for entry in heap[:20]:
        boxes.remove(entry)
    assert boxes.search(0, 0, 1, 1) == list(range(20, 300))
    assert boxes.grid.chains.credit == 300
