"""howsure: what an experiment found, how sure that is, and how many more measurements are needed."""

from typing import TYPE_CHECKING, Any

from howsure.errors import HowsureError
from howsure.version import VERSION as __version__

if TYPE_CHECKING:
    from howsure.api import Result, analyze, compare, plan

__all__ = ["HowsureError", "Result", "__version__", "analyze", "compare", "plan"]


def __getattr__(name: str) -> Any:
    # The API loads Arrow and SciPy, which `--help` and an up-to-date build must not pay for.
    if name in ("Result", "analyze", "compare", "plan"):
        from howsure import api

        return getattr(api, name)
    raise AttributeError(f"module 'howsure' has no attribute {name!r}")
