"""The environment that measured commands get: the caller's, as a shell in their folder would pass it on."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

#: Started in the C locale, Python sets LC_CTYPE to one of these. That changes how fast sort, grep and wc are.
_COERCED_LOCALES = ("C.UTF-8", "C.utf8", "UTF-8")
#: Inside a hook, these point git at the user's repository, whatever folder it runs in.
_REPOSITORY_VARIABLES = (
    "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
    "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_CONFIG",
)  # fmt: skip


def without_repository(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if name not in _REPOSITORY_VARIABLES}


def environment_in(folder: Path) -> dict[str, str]:
    variables = {**os.environ, "PWD": os.path.realpath(folder)}
    if variables.get("LC_CTYPE") in _COERCED_LOCALES:
        del variables["LC_CTYPE"]
        if (original := _callers_lc_ctype()) is not None:
            variables["LC_CTYPE"] = original
    return variables


def _callers_lc_ctype() -> str | None:
    try:
        at_start = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    except OSError:
        # Without /proc, the sign of the C locale is that Python turned its UTF-8 mode on unasked.
        was_coerced = sys.flags.utf8_mode and "PYTHONUTF8" not in os.environ and sys.version_info < (3, 15)
        return None if was_coerced else os.environ["LC_CTYPE"]
    return next((entry.partition("=")[2] for entry in at_start if entry.startswith("LC_CTYPE=")), None)
