"""The format number that pickles carry, so that a later version can tell how to open them."""

import operator
from typing import Any, Final

FORMAT: Final = 1


def stored(kind: type, *values: object) -> tuple[Any, ...]:
    """For `__reduce__`: a call of `kind._unpickle`, with the format number and then the values.

    It names only the public class, so that modules can move.
    """
    return operator.methodcaller("_unpickle", FORMAT, *values), (kind,)


def check_format(name: str, version: object, known: int = FORMAT) -> None:
    if version not in range(1, known + 1):
        raise ValueError(
            f"this {name} was stored in format {version}; upgrade ecs_collide to open it"
        )
