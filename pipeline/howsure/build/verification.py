"""Whether a report still follows from its spec and its data, and a document from its studies. Nothing is written."""

import json
import math
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from howsure.build.discovery import is_document, specs_beside, templates_of
from howsure.build.documents import make_document
from howsure.build.evaluation import evaluate
from howsure.build.outputs import recorded_git_order, texts_of
from howsure.build.tracking import inputs
from howsure.build.tracking.manifest import INDEX, ManifestEntry, has_tex
from howsure.errors import HowsureError
from howsure.questions import load
from howsure.report.quoting import Quotes
from howsure.report.quoting.quotes import quotes_of
from howsure.results import RESULT_FORMAT, Analysis
from howsure.runner.revisions import ancestry
from howsure.version import VERSION

#: Far above what other processors and library versions change, and far below any digit that a report shows.
TOLERANCE = 1e-6
_WORDING = ("conclusion", "message", "implied")
_NUMBER = re.compile(r"(\d[\d,]*(?:\.\d+)?)")


class Verifier:
    """Verifies specs and documents. A document's studies are verified with it, and each only once."""

    def __init__(self, out: Path, entries: Mapping[str, ManifestEntry]) -> None:
        self._out, self._entries = out, entries
        self._quoted = {name for entry in entries.values() for name in inputs.quoted_studies(entry.inputs)}
        self._quotes: dict[str, Quotes] = {}
        #: By name: each way in which what is stored differs from what its sources give today, in words.
        self.differences: dict[str, list[str]] = {}
        #: By name: why it cannot be recomputed.
        self.errors: dict[str, HowsureError] = {}

    def verify(self, source: Path) -> None:
        check = self._of_document if is_document(source) else self._of_spec
        try:
            found = check(source)
        except HowsureError as error:
            self.errors[source.stem] = error
        else:
            self.differences.setdefault(source.stem, []).extend(found)

    def _of_spec(self, spec: Path) -> list[str]:
        git_order = self._git_order(spec)
        analysis = evaluate(load(spec), git_order=git_order)
        if spec.stem in self._quoted:
            self._quotes[spec.stem] = quotes_of(analysis, templates_of(spec))
        return _report_differences(spec, analysis, git_order, self._out, self._entries.get(spec.stem))

    def _git_order(self, spec: Path) -> list[str]:
        return recorded_git_order(self._out / f"{spec.stem}.json")

    def _quotes_of(self, spec: Path) -> Quotes:
        if quotes := self._quotes.get(spec.stem):
            return quotes
        return quotes_of(evaluate(load(spec), git_order=self._git_order(spec)), templates_of(spec))

    def _of_document(self, document: Path) -> list[str]:
        pages = [f"{document.stem}.md", f"{document.stem}.html"]
        if entry := self._entries.get(document.stem):
            quoted = inputs.quoted_studies(entry.inputs)
            now = inputs.document_fingerprint(document, quoted, self._out)
            # Another version, or other templates, are no difference. But they may word it differently.
            found = inputs.changes(entry.inputs | inputs.tool_inputs(templates_of(document)), now)
            found += entry.damaged(self._out)
            found += self._of_quoted(quoted, specs_beside(document))
            if found or now != entry.inputs:
                return found
        elif not (self._out / pages[0]).is_file():
            return [f"there is no report {pages[0]}; run `howsure build`"]
        _, files = make_document(document, self._out, self._quotes_of)
        return list(_text_differences({page: files[page] for page in pages}, self._out))

    def _of_quoted(self, names: Sequence[str], specs: Mapping[str, Path]) -> Iterator[str]:
        for name in names:
            if name in specs and name not in self.differences and name not in self.errors:
                self.verify(specs[name])
            if name not in specs or name in self.errors or self.differences[name]:
                yield f"it quotes {name}, which does not verify"


def _report_differences(
    spec: Path, analysis: Analysis, git_order: list[str], out: Path, entry: ManifestEntry | None
) -> list[str]:
    name = spec.stem
    try:
        stored = json.loads((out / f"{name}.json").read_bytes())
        recorded = dict(stored["provenance"])
        found = list(_inputs(recorded, analysis.provenance))
    except FileNotFoundError:
        return [f"there is no report {name}.json; run `howsure build`"]
    except (ValueError, LookupError, TypeError, AttributeError):
        return [f"{name}.json was edited by hand: it is not a howsure result"]
    if stored.get("format") != RESULT_FORMAT:
        return [f"{name}.json has format {stored.get('format')}, which this howsure does not know"]
    is_same_tool = recorded.get("howsure") == VERSION
    found += numbers_that_differ(stored, analysis.to_dict(), is_same_tool)
    known = ancestry.oldest_first([spec.parent], git_order)
    if len(known) == len(git_order) and known != git_order:
        found.append("git has its commits in another order")
    found += entry.damaged(out) if entry else []
    has_same_templates = (
        entry is None or entry.inputs.get("templates") == inputs.tool_inputs(templates_of(spec))["templates"]
    )
    if not found and is_same_tool and has_same_templates:
        # The manifest could have been edited to match, so the words are checked against the data too.
        texts = texts_of(name, analysis, templates_of(spec), has_tex(out, name, entry), with_figures=False)
        found += _text_differences(texts, out)
    return found


def _text_differences(texts: Mapping[str, bytes], out: Path) -> Iterator[str]:
    for file, content in texts.items():
        if not (out / file).is_file():
            yield f"{file} is missing"
        elif not _says_the_same((out / file).read_text("utf-8", "replace"), content.decode()):
            yield f"{file} was edited: it does not say what the data gives"


def differences_without_spec(
    out: Path, entries: Mapping[str, ManifestEntry], located: Container[str]
) -> dict[str, list[str]]:
    """For the index, and for the reports whose spec was not `located`."""
    found = {
        name: entry.damaged(out) if name == INDEX else [f"its {entry.source_kind} is gone"]
        for name, entry in entries.items()
        if name not in located
    }
    return {name: lines for name, lines in found.items() if lines}


def numbers_that_differ(stored: Mapping[str, Any], now: Mapping[str, Any], with_wording: bool = False) -> Iterator[str]:
    return _values({key: value for key, value in stored.items() if key != "provenance"}, now, "", with_wording)


def _inputs(recorded: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    before, after = (
        {file["file"]: file["sha256"] for file in [side["spec"], *side["data"]]} for side in (recorded, now)
    )
    for file in {**before, **after}:
        if before.get(file) != after.get(file):
            yield (
                f"the hash of {file} was {str(before.get(file, 'absent'))[:12]} and is now "
                f"{after.get(file, 'absent')[:12]}"
            )
    for key in ("registrations", "machines"):
        if recorded.get(key, []) != now[key]:
            yield f"its {key} have changed"


def _values(stored: Any, now: Any, path: str, with_wording: bool, scale: float = 0.0) -> Iterator[str]:
    """Keys that a later howsure added are no difference, nor is its wording."""
    if isinstance(stored, dict) and isinstance(now, dict):
        # A value near zero is only as exact as its interval is wide.
        scale = max((abs(now[key]) for key in ("low", "high", "se") if isinstance(now.get(key), float)), default=scale)
        for key in stored:
            if with_wording or key not in _WORDING:
                yield from _values(stored[key], now.get(key), f"{path}.{key}".lstrip("."), with_wording, scale * 1e-3)
    elif isinstance(stored, list) and isinstance(now, list):
        if len(stored) != len(now):
            yield f"{path} had {len(stored)} entries and now has {len(now)}"
        else:
            for at, pair in enumerate(zip(stored, now, strict=True)):
                yield from _values(*pair, f"{path}.{at}", with_wording)
    else:
        yield from _single_value(stored, now, path, scale)


def _single_value(stored: Any, now: Any, path: str, scale: float) -> Iterator[str]:
    if type(stored) in (int, float) and type(now) in (int, float):
        if not math.isclose(stored, now, rel_tol=TOLERANCE, abs_tol=TOLERANCE * scale):
            yield f"{path} was {stored:.8g} and is now {now:.8g}"
    elif isinstance(stored, str) and isinstance(now, str) and path.rpartition(".")[2] in _WORDING:
        if not _says_the_same(stored, now):
            yield f"{path} is worded differently"
    elif stored != now:
        yield f"{path} was {json.dumps(stored)[:80]} and is now {json.dumps(now)[:80]}"


def _says_the_same(one: str, other: str) -> bool:
    """Whether two texts agree, but for charts, spacing, and a last digit that rounded the other way."""
    words, numbers = _words_and_numbers(one)
    other_words, other_numbers = _words_and_numbers(other)
    return words == other_words and all(map(_is_within_last_digit, numbers, other_numbers))


def _words_and_numbers(text: str) -> tuple[list[str], list[str]]:
    without_charts = re.sub(r"<svg.*?</svg>", " ", text, flags=re.S)
    parts = _NUMBER.split(" ".join(without_charts.split()))
    return parts[::2], parts[1::2]


def _is_within_last_digit(one: str, other: str) -> bool:
    if one == other:
        return True
    decimals = len(other.partition(".")[2])
    gap = abs(float(one.replace(",", "")) - float(other.replace(",", "")))
    # The extra 1% is for the rounding error of the subtraction.
    return gap <= 1.01 * 10.0**-decimals
