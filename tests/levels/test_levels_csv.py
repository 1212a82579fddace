"""Grids as Tiled and spreadsheets save them."""

import pytest

from ecs_collide import LevelError, load_csv

GRID = [[1, 0, 2], [0, 0, 0], [30, 1, 0]]


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / "grid.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_csv(path, 16, **options)

    return load


def cells(tilemap):
    columns, rows = tilemap.size
    return [[tilemap[column, row] for column in range(columns)] for row in range(rows)]


@pytest.mark.parametrize(
    "text",
    [
        "1,0,2\n0,0,0\n30,1,0\n",
        "1;0;2\n0;0;0\n30;1;0",
        "1\t0\t2\n0\t0\t0\n30\t1\t0\n",
        "\ufeff1,0,2\r\n0,0,0\r\n30,1,0\r\n",
        "1,0,2\r0,0,0\r30,1,0\r",
        "1,0,2,\n0,0,0,\n30,1,0\n",
        "\n1,0,2\r\r\n0,0,0\n  \n30,1,0\n\n",
        "1,,2\n,,\n30,1,0\n,,\n",
        "1\t\t2\n\t\t\n30\t1\t\n",
        ' 1, 0, "2"\n"0",0 ,0\n30,\t1,\xa00\n',
        "1.0,0.0,2.0\n0,0,0\n3.0e+01,1,0\n",
        "Höhle 1\n\n1,0,2\n0,0,0\n30,1,0\n",
        "Level 1,,\n1,0,2\n0,0,0\n30,1,0\n",
        "sep=;\n1;0;2\n0;0;0\n30;1;0\n",
    ],
)
def test_a_grid_reads_the_same_however_it_was_saved(load, text):
    assert cells(load(text)) == GRID


def test_blank_rows_above_the_ground_are_part_of_the_map(load):
    assert cells(load(",\n,\n1,1\n")) == [[0, 0], [0, 0], [1, 1]]


def test_options_reach_the_tile_map_and_blanks_follow_empty(load):
    tilemap = load("0,-1,\n,5,0\n", empty=-1, layer=4)
    assert cells(tilemap) == [[0, -1, -1], [-1, 5, 0]]
    assert (tilemap.layer, tuple(tilemap.tile_size)) == (4, (16, 16))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("0,-1\n", "empty=-1"),
        ("1,1,1\n1,1\n", "line 2 has 2 cells"),
        ("1,1\n\n1,x\n", "line 3: 'x' is not a whole number"),
        ("1,1.5\n", "whole number"),
        ("1;1.024\n", "thousands"),
        ("1_0,1\n", "not a whole number"),
        ("left,right\n1,1\n", "line 1: 'left'"),
        ("1 1\n1 1\n", "commas, semicolons or tabs"),
        ("Title,\n,\n1,1\n", "drop the title"),
        ('1,"1\n', "end of data"),
        ("", "it is empty"),
        ("\n,\n", "no row of numbers"),
        ("1,1\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_doubtful_grid_is_refused_with_its_cause(load, content, cause):
    with pytest.raises(LevelError, match=rf"grid\.csv: .*{cause}"):
        load(content)


def test_a_small_file_cannot_pad_itself_into_a_huge_grid(load):
    with pytest.raises(LevelError, match="limit"):
        load(",\n" * 20_000 + "1," * 20_000)


def test_bad_options_and_missing_files_name_the_file(load, tmp_path):
    with pytest.raises(LevelError, match=r"grid\.csv.*colour"):
        load("1\n", colour="red")
    with pytest.raises(LevelError, match=r"absent\.csv: cannot be read"):
        load_csv(tmp_path / "absent.csv", 16)
