"""Tells the C compiler which parts of mypyc's C are rare. No hint changes what the code does.

mypyc leaves its index checks and float conversions unmarked, so the compiler lays out the error
paths as if they were common, and spends minutes optimising code that runs once, at import.
"""

from __future__ import annotations

import re
from pathlib import Path

_HEADER = '#include "__native_internal__core.h"\n'
_PRELUDE = """
#if defined(__GNUC__)
__attribute__((cold)) void CPy_AddTraceback(const char *, const char *, int, PyObject *);
static inline CPyTagged tagged_from_float(double value) {
    if (likely(fabs(value) < CPY_TAGGED_MAX / 2)) return (CPyTagged)(Py_ssize_t)value << 1;
    return CPyTagged_FromFloat(value);
}
#define CPyTagged_FromFloat tagged_from_float
#endif
#if defined(__clang__)
#define RUNS_ONCE __attribute__((optnone))
#elif defined(__GNUC__)
#define RUNS_ONCE __attribute__((optimize("O0")))
#else
#define RUNS_ONCE
#endif
"""
_INDEX_CHECK = re.compile(r"^(    (\w+) = \(uint64_t\)\S+ < \(uint64_t\)\S+;\n    if )\(\2\)", re.M)
_MODULE_BODY = re.compile(r"^(?=char CPyDef_\w+___top_level__\(void\) \{$)", re.M)


def add_hints(folder: str) -> None:
    for path in Path(folder).rglob("__native*.c"):
        code = path.read_text("utf-8")
        if _PRELUDE not in code:
            code = _INDEX_CHECK.sub(r"\1(likely(\2))", code)
            code = _MODULE_BODY.sub("RUNS_ONCE ", code)
            path.write_text(code.replace(_HEADER, _HEADER + _PRELUDE), "utf-8")
