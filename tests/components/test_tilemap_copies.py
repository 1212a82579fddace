"""What lets a map's cells be saved and put back cheaply."""

from ecs_collide import TileMap


def test_the_edit_count_grows_only_when_cells_change():
    tilemap = TileMap([[0, 1]], 16)
    counts = [tilemap._edit_count]
    tilemap[0, 0] = 2
    counts.append(tilemap._edit_count)
    tilemap.rows = [[3]]
    counts.append(tilemap._edit_count)
    tilemap._restore(tilemap._keywords())
    counts.append(tilemap._edit_count)
    assert counts == sorted(set(counts))
    tilemap[0, 0] = 3
    tilemap.layer = 2
    assert tilemap._edit_count == counts[-1]


def test_a_copied_grid_is_independent_and_can_be_put_back():
    tilemap = TileMap(["#.", "/#"], 16, empty="/")
    saved = tilemap._grid.copy()
    tilemap[1, 0] = "x"
    assert saved.cells.to_bytes() != tilemap._grid.cells.to_bytes()
    tilemap._restore({"rows": saved.copy()} | tilemap._settings())
    assert (tilemap.rows, tilemap.empty) == (["#.", "/#"], "/")
    assert saved.cells.to_bytes() == tilemap._grid.cells.to_bytes()
