"""The files of one document, in memory.

Beside its Markdown and HTML, a document has NAME.quotes.json: the quotes of each study that it used. They serve again
while the study's report stays as it is, so editing the prose recomputes nothing.
"""

import json
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from howsure.build.discovery import specs_beside, templates_of
from howsure.build.tracking import inputs
from howsure.build.tracking.manifest import ManifestEntry
from howsure.build.tracking.origins import path_from
from howsure.errors import quoted, refusal, refusing_os_errors, suggestion
from howsure.report.quoting import Quotes
from howsure.report.quoting.template import render_document
from howsure.report.quoting.vocabulary import Study
from howsure.version import SIGNATURE


def make_document(
    document: Path, out: Path, quotes_of: Callable[[Path], Quotes]
) -> tuple[ManifestEntry, dict[str, bytes]]:
    """`quotes_of` takes a spec. When it returns, that spec's report must be in `out`."""
    specs, templates = specs_beside(document), templates_of(document)
    fingerprint = inputs.document_fingerprint(document, [], out)
    used: dict[str, Quotes] = {}

    def read(file: str) -> str:
        with refusing_os_errors("cannot be read", "Run `howsure build`.", out / file):
            return (out / file).read_text(encoding="utf-8", errors="replace")

    @cache
    def opened(name: str) -> Study:
        if name not in specs:
            remedy = suggestion(name, specs, "studies") if specs else "Put its spec in specs/, beside documents/."
            raise refusal(f"there is no study {quoted(name)}.", remedy)
        used[name] = quotes_of(specs[name])
        return Study(name, used[name], read, templates)

    # A template could reach into the cache, but not into a plain function.
    def study(name: object = "") -> Study:
        return opened(str(name))

    page = render_document(document, study, templates)
    # The document's own hash is from before it was read, so that a save in the meantime is not missed.
    fingerprint = inputs.document_fingerprint(document, sorted(used), out) | fingerprint
    entry = ManifestEntry(spec=path_from(out, document), inputs=fingerprint, summary={"title": page.title})
    stored = json.dumps({"signature": SIGNATURE, "studies": used}, indent=1) + "\n"
    texts = {f"{document.stem}.md": page.markdown, f"{document.stem}.html": page.html}
    texts[_quotes_file(document.stem)] = stored
    return entry, {file: text.encode(errors="replace") for file, text in texts.items()}


def _quotes_file(name: str) -> str:
    return f"{name}.quotes.json"


def stored_quotes(spec: Path, out: Path, entries: Mapping[str, ManifestEntry]) -> Quotes | None:
    """Those that some document kept of this very report, if any did."""
    needed = inputs.tool_inputs(templates_of(spec)) | inputs.quoted_hashes([spec.stem], out)
    for name, entry in entries.items():
        file = _quotes_file(name)
        if needed.items() <= entry.inputs.items() and file in entry.outputs and entry.is_intact(out, file):
            quotes: Quotes = json.loads((out / file).read_bytes())["studies"][spec.stem]
            return quotes
    return None
