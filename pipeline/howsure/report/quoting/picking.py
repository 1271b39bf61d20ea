"""Finding the one finding, system, table or chart that an author's names mean.

Each choice has names, such as benchmark="parse" and measure="time". An author gives as many as it takes to leave one
choice, each with its key or without.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from howsure.errors import HowsureError, closest, quoted, refusal, suggestion

Choice = Mapping[str, Any]
#: A key, which is None for a name that was given without one, and the name.
Wish = tuple[str | None, object]
#: It counts only with its key. Otherwise ("a", "b") could give the change from b to a, or from a to b.
_BASELINE = "baseline"
_MOST_LISTED = 12


def pick(
    study: str, what: str, choices: Sequence[Choice], names: Sequence[object], keyed: Mapping[str, object]
) -> Choice:
    """`what` is the function that was called, such as "finding"."""
    wishes: list[Wish] = [*((None, name) for name in names), *keyed.items()]
    found = _matching(choices, wishes)
    if len(found) == 1:
        return found[0]
    call = _call(what, wishes)
    if found:
        raise refusal(f"in {study}, {call} could mean {len(found):,} things.", _choose(what, found, wishes))
    raise _not_found(f"{study} has no {call}.", what, choices, wishes)


def _matching(choices: Sequence[Choice], wishes: Sequence[Wish]) -> list[Choice]:
    found = [choice for choice in choices if all(_has(choice, wish) for wish in wishes)]
    # A segment has all the names of its overall finding, so it is meant only if nothing else fits.
    return [choice for choice in found if not choice.get("is_segment")] or found


def _has(choice: Choice, wish: Wish) -> bool:
    return any(_is_same(wish[1], name) for name in _names_under(choice, wish[0]))


def _names_under(choice: Choice, key: str | None) -> list[str]:
    if key is None:
        return [name for own, name in choice["names"] if own != _BASELINE]
    return [name for own, name in choice["names"] if own == key]


def _is_same(wanted: object, name: str) -> bool:
    """Names are text, but one such as 1000 or 0.5 may be typed as a number."""
    if isinstance(wanted, bool) or not isinstance(wanted, int | float):
        return str(wanted) == name
    try:
        return float(name) == wanted
    except ValueError:
        return False


def _not_found(cause: str, what: str, choices: Sequence[Choice], wishes: Sequence[Wish]) -> HowsureError:
    if not choices:
        return refusal(cause, "Its report has none at all.")
    keys = dict.fromkeys(key for choice in choices for key, _ in choice["names"])
    for key, wanted in wishes:
        if key is not None and key not in keys:
            return refusal(cause, suggestion(key, keys, "keys"))
        if any(_has(choice, (key, wanted)) for choice in choices):
            continue
        if any(_has(choice, (other, wanted)) for choice in choices for other in keys):
            break
        known = [name for choice in choices for name in _names_under(choice, key)]
        if meant := closest(str(wanted), known):
            nearest = _nearest(choices, [*wishes, (key, meant)])
            return refusal(cause, f"Did you mean {quoted(meant)}? {_choose(what, nearest, [])}")
    return refusal(cause, _choose(what, _nearest(choices, wishes), []))


def _nearest(choices: Sequence[Choice], wishes: Sequence[Wish]) -> list[Choice]:
    """First those that have most of the names under any key, such as a pair that is the other way round."""
    wanted = {str(name) for _, name in wishes}
    return sorted(choices, key=lambda choice: -len(wanted & {name for _, name in choice["names"]}))


def _choose(what: str, choices: Sequence[Choice], wishes: Sequence[Wish]) -> str:
    """A call to paste for each choice: the author's own, with the names that tell it from the others."""
    calls = [_call(what, _narrowed(wishes, choice, choices)) for choice in choices[:_MOST_LISTED]]
    if len(set(calls)) < len(calls):
        return "They have the same names. Quote a part of one finding, as in finding(...).baseline."
    lines = ["The choices are:", *(f"    {call}" for call in calls)]
    if len(choices) > _MOST_LISTED:
        lines.append(f"and {len(choices) - _MOST_LISTED:,} more.")
    return "\n".join(lines)


def _narrowed(wishes: Sequence[Wish], meant: Choice, choices: Sequence[Choice]) -> list[Wish]:
    narrowed, left = list(wishes), _matching(choices, wishes)
    # Where pairs have different baselines, a call shows its own even if it could do without.
    baselines = {name for choice in choices for name in _names_under(choice, _BASELINE)}
    for key, name in meant["names"]:
        fewer = _matching(choices, [*narrowed, (key, name)])
        if fewer != left or (key == _BASELINE and len(baselines) > 1 and (key, name) not in wishes):
            narrowed.append((key, name))
            left = fewer
    return narrowed


def _call(what: str, wishes: Sequence[Wish]) -> str:
    """As an author would type it. A key that is no word, or that is already taken, is left out."""
    bare: list[str] = []
    keyed: dict[str, str] = {}
    for key, name in wishes:
        typed = json.dumps(name, ensure_ascii=False, default=str)
        if key and key.isidentifier() and key not in keyed:
            keyed[key] = f"{key}={typed}"
        else:
            bare.append(typed)
    return f"{what}({', '.join([*bare, *keyed.values()])})"
