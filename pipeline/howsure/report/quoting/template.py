"""Runs a document's template in the sandbox, and says on which line it fails."""

import inspect
import re
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.utils import missing
from markupsafe import Markup

from howsure.errors import HowsureError, quoted, refusal, refusing_os_errors, suggestion
from howsure.report.macros import MISSING
from howsure.report.quoting.prose import Display, Page, Prose, marked
from howsure.report.quoting.vocabulary import Number, Study, fields_of
from howsure.report.render import render, sandbox
from howsure.version import SIGNATURE

#: The name that Jinja gives, in a traceback, to a template that came as a string.
_OWN_FRAME = ("<template>", "<unknown>")
_TAG = re.compile(r"\{%.*?%\}|\{#.*?#\}")
_KEEPS_LINE_END = "\x04"


def render_document(path: Path, study: Callable[[str], Study], templates: Path | None) -> Page:
    """The whole of both files. `study` gives a study by its name."""
    source, prose = _keeping_line_ends(_read(path)), Prose()
    if exponent := re.search(r"\{\{-[\d.]+\}\}", source):
        cause = f"Jinja would drop the minus sign of {exponent[0]}."
        raise refusal(cause, "Put a space between the braces.", str(path), source.count("\n", 0, exponent.start()) + 1)
    environment = sandbox("md", templates)
    # With this, what an author's own macro returns is Markup, and so stays Markdown.
    environment.autoescape = True
    environment.finalize = lambda value: _printed(value, prose)
    environment.undefined = _Unknown
    # The same inputs must give the same bytes.
    del environment.filters["random"], environment.globals["lipsum"]
    environment.filters.update(float=_as_number, int=lambda value: int(_as_number(value)))
    environment.globals["study"] = study
    try:
        printed = environment.from_string(source).render()
    except Exception as error:
        # A template can fail in any way that an expression can.
        raise _explained(error, environment, source, path) from None
    page = prose.page(printed.replace(_KEEPS_LINE_END, ""))
    title = page.title or path.stem
    html = render("document.html", templates, title=title, body=Markup(page.html))
    return Page(title, f"{page.markdown}\n\n<!-- {SIGNATURE} -->\n", html)


def _read(path: Path) -> str:
    try:
        with refusing_os_errors("cannot be read", "Check the file.", path):
            return path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise refusal("the document is not in UTF-8.", "Save it as UTF-8.", str(path)) from None


def _keeping_line_ends(source: str) -> str:
    """Jinja drops the line end after a tag. That suits a line of tags alone, but in a sentence it joins two words."""
    lines = []
    for line in source.split("\n"):
        ends_in_tag = line.endswith(("%}", "#}")) and not line.endswith(("-%}", "-#}"))
        if ends_in_tag and _TAG.search(line) and _TAG.sub("", line).strip():
            line += _KEEPS_LINE_END
        lines.append(line)
    return "\n".join(lines)


def _printed(value: Any, prose: Prose) -> Markup:
    """What {{ value }} leaves in the output."""
    if isinstance(value, Markup):
        return value
    if isinstance(value, Display):
        return Markup(prose.slot(value))
    if isinstance(value, list) and all(isinstance(item, Display) for item in value):
        return Markup("".join(map(prose.slot, value)))
    return Markup(marked(_text(value)))


def _as_number(value: Any) -> float:
    """Jinja's own `float` and `int` give 0 for what is no number."""
    try:
        return float(value)
    except (TypeError, ValueError):
        raise refusal("this is no number.", "Compute with a study's numbers, and not with their text.") from None


def _text(value: Any) -> str:
    if isinstance(value, Number | jinja2.Undefined | str | int):
        return str(value)
    if value is None:
        return MISSING
    if isinstance(value, float):
        # The last digits depend on the processor.
        return str(float(f"{value:.10g}"))
    if callable(value):
        raise refusal("a function cannot be printed.", "Put ( ) after its name.")
    if isinstance(value, Mapping):
        raise refusal("this has several fields.", f"Add one of {', '.join(fields_of(value))}.")
    if hasattr(value, "__iter__"):
        raise refusal("a list cannot be printed.", "Print its items, with {% for item in ... %} or |join.")
    return str(value)


class _UnknownName(jinja2.UndefinedError):
    def __init__(self, name: str, owner: object) -> None:
        super().__init__(name)
        self.name, self.owner = name, owner


class _Unknown(jinja2.StrictUndefined):
    """When it is used, it fails with what is needed to suggest the right name."""

    def __init__(self, hint: str | None = None, obj: Any = missing, name: str | None = None, **more: Any) -> None:
        if hint is None and isinstance(name, str):
            more["exc"] = lambda _: _UnknownName(name, obj)
        super().__init__(hint, obj, name, **more)


def _explained(error: Exception, environment: jinja2.Environment, source: str, path: Path) -> HowsureError:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in _OWN_FRAME]
    line = frames[-1].lineno if frames else None
    if isinstance(error, HowsureError):
        problems = (one if one.file else one._replace(file=str(path), line=line) for one in error.problems)
        return HowsureError(*problems)
    cause = f"the template fails: {error}"
    remedy = "To show {{, {% or {# as text, put it between {% raw %} and {% endraw %}."
    if isinstance(error, _UnknownName):
        cause, remedy = _unknown_name(error, environment.parse(source))
    elif isinstance(error, jinja2.TemplateNotFound):
        cause, remedy = f"there is no template {error}", "What a document includes belongs in templates/."
    elif isinstance(error, jinja2.TemplateAssertionError) or not isinstance(error, jinja2.TemplateSyntaxError):
        remedy = "Correct this line. docs/reports.md lists what a document can quote."
    return refusal(cause.rstrip(".") + ".", remedy, str(path), line)


def _unknown_name(error: _UnknownName, tree: nodes.Template) -> tuple[str, str]:
    if error.owner is missing:
        own = [node.name for node in tree.find_all(nodes.Name) if node.ctx != "load" and node.name != error.name]
        remedy = suggestion(error.name, dict.fromkeys(["study", *own]), "names")
        return f"nothing is called {quoted(error.name)} here", remedy
    cause = f"there is no field {quoted(error.name)}"
    if inspect.isroutine(error.owner):
        return cause, f"Put ( ) after {error.owner.__name__}."
    if fields := fields_of(error.owner):
        return cause, suggestion(error.name, fields, "fields")
    return cause, "What comes before it has no fields."
