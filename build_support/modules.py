"""Which modules are compiled, and how hard. The lists follow profiles of games and benchmarks."""

from __future__ import annotations

from pathlib import Path

# All else is compiled. These are cold, and keep their docstrings and signatures by staying plain.
UNCOMPILED = [
    "**/__init__.py",
    "build_info.py",
    "debug.py",
    "motion_processor.py",
    "pairwise.py",
    "pickling.py",
    "processor.py",
    "selection.py",
    "components/compound.py",
    "components/loans.py",
    "components/pixelmask.py",
    "components/polygon.py",
    "components/subclasses.py",
    "components/tile_grid.py",
    "components/tilemap.py",
    "esper_link/noting_set.py",
    "events/lent_list.py",
    "forms/contours.py",
    "geometry/tolerances.py",
    "geometry/simplify.py",
    "levels/**/*.py",
    "navigation/navigator.py",
    "motion/nearest_fit.py",
    "queries/explain.py",
    "queries/tile_cells.py",
    "snapshots/listed_checksum.py",
    "snapshots/snapshot.py",
    "startup/*.py",
]

# These take the time in a frame, and are optimised in full. Unlisted modules are optimised lightly.
HOT = [
    "checks.py",
    "world.py",
    "worlds.py",
    "broadphase/*.py",
    "colliders/collider.py",
    "colliders/keys.py",
    "colliders/pairing.py",
    "colliders/proxy_sync.py",
    "components/component.py",
    "components/position.py",
    "contacts/contact_log.py",
    "contacts/detect.py",
    "contacts/pair_*.py",
    "contacts/sub_shapes.py",
    "events/agenda.py",
    "events/dispatcher.py",
    "forms/bitmap.py",
    "forms/cell_grid.py",
    "forms/cells.py",
    "forms/form.py",
    "forms/grid.py",
    "forms/pixels.py",
    "forms/tiles.py",
    "forms/visitor.py",
    "geometry/basis.py",
    "geometry/clipping.py",
    "geometry/convex.py",
    "geometry/minkowski.py",
    "geometry/ray.py",
    "geometry/scalars.py",
    "geometry/signed_distance.py",
    "geometry/up_frame.py",
    "motion/open_space.py",
    "motion/state.py",
    "motion/support_span.py",
    "motion/surroundings.py",
    "motion/sweep.py",
    "motion/velocity.py",
    "narrowphase/cast_rules.py",
    "narrowphase/overlap.py",
    "narrowphase/piece_pairs.py",
    "narrowphase/shape_cast.py",
    "queries/casts.py",
    "queries/query_filter.py",
    "systems/*.py",
]

# Compiled, as they loop over points or cells or define classes for hot code, but not optimised.
COLD = [
    "debug_outlines.py",
    "limits.py",
    "colliders/observer.py",
    "esper_link/rewriting.py",
    "forms/decompose.py",
    "forms/inner_boxes.py",
    "snapshots/*.py",
]

# A game calls these for each entity or hit, so their entry points from Python are optimised too.
PUBLIC = [
    "results.py",
    "components/position.py",
    "components/primitives.py",
    "contacts/hit.py",
    "esper_link/journal.py",
    "motion/calls.py",
    "motion/move_result.py",
    "motion/velocity.py",
    "queries/areas.py",
    "queries/casts.py",
]

# Small functions of inner loops. Their checks of bounds make them look too large to inline.
INLINED = [
    "Body.add_shapes",
    "Body.begin_step",
    "Body.look_past",
    "Body._version_now",
    "Body.is_fresh",
    "Clearings.covers",
    "Walls.puts_plainly",
    "Clearings.is_open",
    "Grid._cell",
    "LastStep.add_motion",
    "LastStep.restart",
    "Moving.accelerate",
    "PairTable.get",
    "PairTable.row_of",
    "Proxies.set_flags",
    "Solver.move_of",
    "Solver.set_move",
    "Walls.go_straight",
    "Walls.may_be_pushed",
    "balls._coasts",
    "box_in",
    "Chains.cells_for",
    "chains._enlist",
    "chains._fine",
    "cores_within",
    "crowd._liable",
    "extent_in",
    "floor_up_to",
    "is_constant",
    "last_step",
    "move_proxy",
    "place_in",
    "position.place",
    "square_round",
    "scalars.length",
    "separation_of",
    "shapes_of",
    "share_by_weight",
]


def matching(patterns: list[str]) -> set[Path]:
    return {path for pattern in patterns for path in Path("ecs_collide").glob(pattern)}


def compiled() -> list[str]:
    return sorted(path.as_posix() for path in matching(["**/*.py"]) - matching(UNCOMPILED))
