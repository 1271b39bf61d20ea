"""Pages through Jinja. A study's own templates come first, and all run in the sandbox."""

import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from jinja2 import nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from howsure.errors import HowsureError, quoted, refusal, suggestion
from howsure.report import escaping
from howsure.report.names import breakable, short
from howsure.version import SIGNATURE

TEMPLATES = Path(__file__).with_name("templates")


def _finalizer(escape: Callable[[str], str], longest: int | None) -> Callable[[object], object]:
    def finalize(value: object) -> object:
        if isinstance(value, Markup):
            return value
        return escape(short(str(value), longest) if longest else str(value))

    return finalize


def sandbox(suffix: str, own: Path | None, longest: int | None = None) -> jinja2.Environment:
    ours = jinja2.FileSystemLoader(TEMPLATES)
    # A study's own template hides ours, which it can still extend as howsure/NAME.
    loaders = [jinja2.PrefixLoader({"howsure": ours}), ours]
    if own:
        loaders.insert(1, jinja2.FileSystemLoader(own))
    escape = {"html": escaping.one_line, "md": escaping.markdown, "tex": escaping.tex}[suffix]
    # TeX is full of braces and percent signs, so its templates use <% %> and << >>.
    delimiters = ("<%", "%>", "<<", ">>", "<#", "#>") if suffix == "tex" else ()
    environment = ImmutableSandboxedEnvironment(
        *delimiters,
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=suffix == "html",
        finalize=_finalizer(escape, longest),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["url"] = lambda name: Markup(quote(name))
    environment.filters["breakable"] = breakable
    environment.globals["signature"] = SIGNATURE
    return environment


#: A study's templates may change while a build is watching; ours cannot.
_our_sandbox = cache(sandbox)


def _parsed(environment: jinja2.Environment, name: str) -> nodes.Template:
    assert environment.loader
    return environment.parse(environment.loader.get_source(environment, name)[0])


def _inherited_blocks(environment: jinja2.Environment, tree: nodes.Template) -> list[str]:
    """Empty where only rendering can tell what is extended: under an `if`, or by a variable."""
    blocks, seen = [], set()
    while extends := tree.find(nodes.Extends):
        if extends not in tree.body or not isinstance(parent := extends.template, nodes.Const) or parent.value in seen:
            return []
        seen.add(parent.value)
        tree = _parsed(environment, parent.value)
        blocks += [block.name for block in tree.find_all(nodes.Block)]
    return blocks


def _check_blocks(environment: jinja2.Environment, template: Path) -> None:
    """Jinja ignores a block that no parent has, so a misspelt one would vanish."""
    own = _parsed(environment, template.name)
    inherited = _inherited_blocks(environment, own)
    for block in own.body:
        if inherited and isinstance(block, nodes.Block) and block.name not in inherited:
            remedy = suggestion(block.name, dict.fromkeys(inherited), "blocks")
            raise refusal(f"there is no block {quoted(block.name)} to replace.", remedy, str(template), block.lineno)


def render(template: str, own: Path | None = None, longest: int | None = None, **context: Any) -> str:
    """With `longest`, each value is shortened to so many characters."""
    try:
        make_environment = sandbox if own else _our_sandbox
        environment = make_environment(template.rpartition(".")[2], own, longest)
        text = environment.get_template(template).render(context)
        if own and (own / template).is_file():
            _check_blocks(environment, own / template)
        return text
    except HowsureError:
        raise
    except Exception as error:
        # A study's template can fail in any way that an expression can.
        frames = [
            frame for frame in traceback.extract_tb(error.__traceback__) if own and frame.filename.startswith(str(own))
        ]
        if isinstance(error, UnicodeError) and own:
            raise refusal("a template is not in UTF-8.", "Save it as UTF-8.", str(own)) from None
        if not frames:
            raise
        cause = f"the template fails: {error}"
        if isinstance(error, RecursionError):
            cause = "the template extends or includes itself"
        elif isinstance(error, jinja2.TemplateNotFound):
            cause = f"there is no template {error}"
        remedy = f'Fix it or remove it. To build on ours, start with {{% extends "howsure/{template}" %}}.'
        raise refusal(cause.rstrip(".") + ".", remedy, frames[-1].filename, frames[-1].lineno) from None
