"""setuptools' build backend, which also has pip fetch zig when a wheel needs it."""

from __future__ import annotations

from typing import Any

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403

from . import compilers, zig


def get_requires_for_build_wheel(config_settings: dict[str, Any] | None = None) -> list[str]:
    requirements = build_meta.get_requires_for_build_wheel(config_settings)
    # It is a large download, so only those who have no compiler get it.
    if isinstance(compilers.choose(), zig.Target):
        return [*requirements, zig.REQUIREMENT]
    return requirements
