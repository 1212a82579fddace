"""The order of events: by time, then ids.

Python's own sort needs a tuple for each pair, which adds 7% to detection among 10,000 circles.
"""

from __future__ import annotations

from mypy_extensions import i64

from ..colliders.keys import entity_of
from ..contacts.pair import Pair


def comes_before(one: Pair, other: Pair, by_time: bool) -> bool:
    if by_time and one.time != other.time:
        return one.time < other.time
    if entity_of(one.key_a) != entity_of(other.key_a):
        return one.key_a < other.key_a
    if entity_of(one.key_b) != entity_of(other.key_b):
        return one.key_b < other.key_b
    if one.key_a != other.key_a:
        return one.key_a < other.key_a
    if one.key_b != other.key_b:
        return one.key_b < other.key_b
    if one.sub_a != other.sub_a:
        return one.sub_a < other.sub_a
    return one.sub_b < other.sub_b


def in_order(pairs: list[Pair], by_time: bool) -> list[Pair]:
    """A sorted copy, by merge sort."""
    ordered = pairs.copy()
    _sort_into(pairs.copy(), ordered, 0, len(pairs), by_time)
    return ordered


def _sort_into(spare: list[Pair], out: list[Pair], start: i64, end: i64, by_time: bool) -> None:
    """Both lists hold the same pairs in this range to begin with."""
    if end - start < 2:
        return
    middle = (start + end) >> 1
    _sort_into(out, spare, start, middle, by_time)
    _sort_into(out, spare, middle, end, by_time)
    left, right = start, middle
    for i in range(start, end):
        if right == end or (left < middle and not comes_before(spare[right], spare[left], by_time)):
            out[i] = spare[left]
            left += 1
        else:
            out[i] = spare[right]
            right += 1
