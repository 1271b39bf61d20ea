"""Cells to numbers: decimal marks, thousands, units, true and false. What is ambiguous is refused.

A column is read in one `Style`, which `settled` fixes from its first cells. `parse` then converts each block. A cell
such as 1,250 fits both decimal marks, so the mark is taken from the first cell that fits only one, such as 1,25.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.errors import Advice, HowsureError, Remedy, Setting, quoted, refusal
from howsure.numerics.series import Floats, Integers
from howsure.read import cells, missing_codes, plus_minus
from howsure.read.arrays import Flags, bytes_of, flags, in_one_piece, text_array, trimmed
from howsure.spec import dimensions

#: Squares and cubes of anything larger would overflow.
LARGEST = 1e100
_SUCCESS = Setting(success=None)
_COMMA, _POINT = Setting("read", decimal=","), Setting("read", decimal=".")
SETTLE_DECIMAL = Advice("Say which: ", _COMMA, " if the comma is the decimal mark, or ", _POINT, ".")
SETTLE_PLUS_MINUS = Advice(
    "Say what follows the ± with ", Setting(plus_minus="sd"), " or se, and of how many runs with ", Setting(n=None), "."
)
_LEAVE_OUT = Advice("If it stands for no value, name it in ", Setting("read", missing_codes="..."), ".")
#: Makes the error for the first of the flagged cells, from a cause and a remedy.
Refuse = Callable[[Flags, str, Remedy], HowsureError]


def _written_with(point: str, group: str) -> str:
    """The pattern of a number with this decimal mark and this thousands separator."""
    in_threes = f"[1-9][0-9]{{0,2}}([{group}{cells.GROUPERS}][0-9]{{3}})+"
    # As in India: 12,34,567.
    in_lakhs = f"[1-9][0-9]?([{group}][0-9]{{2}})+[{group}][0-9]{{3}}"
    return f"^(({in_threes}|{in_lakhs}|[0-9]+)([{point}][0-9]*)?|[{point}][0-9]+)$"


_PATTERNS = {".": _written_with(".", ","), ",": _written_with(",", ".")}
_TO_ONES = bytes.maketrans(b"23456789", b"11111111")
#: Times written in parts, and the minutes in each part before the seconds.
_CLOCKS = {cells.MINUTES_AND_SECONDS: {"minutes": 1}, cells.CLOCK: {"hours": 60, "minutes": 1}}


@dataclass(frozen=True)
class Style:
    """How one column of one file writes its numbers."""

    #: For messages. Files that write their numbers alike have equal styles.
    file: str = field(compare=False)
    column: str
    #: None until a cell or the spec settles it.
    decimal: str | None = None
    #: The file shows signs of decimal commas, so 1.250 may be over a thousand.
    distrusts_points: bool = False
    #: What to convert to, and what a bare number is in.
    unit: str | None = None
    bare_unit: str | None = None
    success: str | None = None
    must_be_binary: bool = False
    #: The first rows held numbers other than 0 and 1.
    forbids_words: bool = False
    blanks_are_zeros: bool = False
    missing_codes: tuple[str, ...] = ()


class Parsed(NamedTuple):
    #: NaN where a value is missing.
    values: Floats
    #: The decimal mark that some cell proved.
    decimal: str | None = None
    has_words: bool = False


class _Shapes(NamedTuple):
    """A column's cells with their digits masked: `12.30 ms` has the shape `11.11 ms`.

    Patterns are slow to match. But they ask only where the digits are, and a column has few shapes.
    """

    #: In the order first seen.
    distinct: pa.Array
    codes: Integers


def _shapes(text: pa.Array) -> _Shapes:
    """A zero stays only where it starts a run of digits, since 0,123 cannot be a thousand and more."""
    content, offsets = bytes_of(text)
    masked = np.frombuffer(bytearray(content.data).translate(_TO_ONES), np.uint8)
    is_digit = (masked == ord("0")) | (masked == ord("1"))
    follows_digit = np.append(False, is_digit)
    follows_digit[offsets] = False
    # Setting the last bit turns "0" into "1".
    encoded = text_array(masked | (is_digit & follows_digit[:-1]), offsets).dictionary_encode()
    return _Shapes(encoded.dictionary, encoded.indices.to_numpy().astype(np.intp))


def first_unit(text: pa.Array) -> str | None:
    """The unit of the first cell that states one. An unknown one may be a typo, unless most cells have it."""
    if not bytes_of(in_one_piece(text))[0].tobytes().translate(None, b"-+0123456789.,"):
        return None
    distinct = [
        cell.strip() for cell in pc.unique(text).to_pylist()[:2000] if not cells.is_missing(cell) and len(cell) < 100
    ]
    for cell in distinct:
        if re.match(cells.MINUTES_AND_SECONDS, cell) or re.match(cells.CLOCK, cell):
            return "s"
        if (match := re.match(cells.NUMBER, cell)) and (unit := match["unit"] or match["currency"]):
            is_usual = cells.is_value(cell) or 2 * sum(other.endswith(unit) for other in distinct) > len(distinct)
            return dimensions.canonical(unit) if is_usual else None
    return None


def proven_decimal(text: pa.Array) -> str | None:
    """The decimal mark of the first cell that can be read only one way."""
    text = in_one_piece(text)
    content = bytes_of(text)[0].tobytes()
    if b"." not in content and b"," not in content:
        return None
    for shape in _shapes(trimmed(text.fill_null("") if text.null_count else text)).distinct.to_pylist():
        if (match := re.match(cells.NUMBER, shape)) and (mark := _proven_by(match["digits"])):
            return mark
    return None


@lru_cache(maxsize=1000)
def _proven_by(digits: str) -> str | None:
    """The numbers in a thousand files have only a few shapes among them."""
    return _first_unambiguous(_fits(pa.array([digits])))


def _fits(digits: pa.Array) -> dict[str, Flags]:
    """By decimal mark, the cells that could be written with it."""
    return {mark: flags(pc.match_substring_regex(digits, pattern)) for mark, pattern in _PATTERNS.items()}


def _first_unambiguous(fits: dict[str, Flags]) -> str | None:
    unambiguous = np.flatnonzero(fits["."] != fits[","])
    if not len(unambiguous):
        return None
    return "." if fits["."][unambiguous[0]] else ","


def parse(column: pa.Array, lines: Integers, style: Style) -> Parsed:
    """One block's cells as numbers. `lines` has each cell's line, for the error about the first that is none."""

    def refuse(wrong: Flags, cause: str, remedy: Remedy) -> HowsureError:
        at = int(np.argmax(wrong))
        cell = quoted(column[at].as_py())
        if re.search(rf"\d\D*({plus_minus.SIGN})\s*\d", cell):
            cause, remedy = "is a mean and its spread.", SETTLE_PLUS_MINUS
        return refusal(f"{cell} in column {quoted(style.column)} {cause}", remedy, style.file, int(lines[at]))

    column = missing_codes.blanked(column, style.missing_codes, style.decimal)
    if style.success is not None:
        return Parsed(_successes(column, style.success, style.blanks_are_zeros))
    if column.type == pa.string():
        parsed = _from_text(column, style, refuse)
    else:
        values = column.to_numpy(zero_copy_only=False)
        # A fraction that was read as a float proves that the decimal mark is a point.
        is_point = style.decimal is None and bool((values != np.rint(values))[~np.isnan(values)].any())
        parsed = Parsed(_scaled(values, style.bare_unit, style.unit), "." if is_point else None)
    values = parsed.values
    if len(values) and max(np.fmax.reduce(values), -np.fmin.reduce(values)) > LARGEST:
        raise refuse(np.abs(values) > LARGEST, "is not a finite number below 1e100.", _LEAVE_OUT)
    if style.must_be_binary or parsed.has_words:
        others = (values != 0) & (values != 1) & ~np.isnan(values)
        if others.any():
            remedy = Advice("A proportion needs 0/1 or true/false, or ", _SUCCESS, " naming the value that counts.")
            raise refuse(others, "is neither 0 nor 1.", remedy)
    return parsed


def parse_leniently(text: pa.Array) -> Floats | None:
    """For a first look at a column, before the spec has a say. None where some cell is no number."""
    unit = first_unit(text)
    try:
        style = Style("", "", proven_decimal(text) or ".", unit=unit, bare_unit=unit)
        return parse(text, np.arange(len(text)), style).values
    except HowsureError:
        return None


def _scaled(values: Floats, unit: str | None, target: str | None) -> Floats:
    factor = dimensions.conversion(unit, target) if unit and target else None
    return values if factor is None or factor == 1 else values * factor.numerator / factor.denominator


def outcome_key(text: str) -> str | float:
    """The same for spellings of one label: Spam and spam, or 1, 1.0 and true."""
    text = text.strip().casefold()
    if text in cells.TRUE + cells.FALSE:
        return float(text in cells.TRUE)
    return float(text) if re.fullmatch(r"-?\d{1,15}(\.\d+)?", text) else text


def _successes(column: pa.Array, success: str, blanks_are_zeros: bool) -> Floats:
    """1 where a cell is the `success`, and 0 where it is anything else. So "True", "yes" and "1.0" all match "1"."""

    encoded = column.dictionary_encode()
    # "none" may well be an outcome, such as of an error column; only the plainest blanks are missing here.
    missing = ["na", "n/a", "#n/a", "nan"]
    if not blanks_are_zeros:
        missing.append("")
    outcome_of: dict[str | float, float] = {**dict.fromkeys(missing, np.nan), outcome_key(success): 1.0}
    outcomes = [outcome_of.get(outcome_key(text), 0.0) for text in encoded.dictionary.to_pylist()]
    return np.asarray(np.array(outcomes)[encoded.indices.to_numpy()], float)


def _from_text(column: pa.Array, style: Style, refuse: Refuse) -> Parsed:
    """Settles the cells that are words or blanks by their shapes alone. The rest are `pending`, and must be numbers."""
    text = trimmed(in_one_piece(column))
    shapes = _shapes(text)
    lowered = pc.utf8_lower(shapes.distinct)
    is_missing = flags(pc.is_in(lowered, pa.array(cells.MISSING)))
    is_true, is_false = (flags(pc.is_in(lowered, pa.array(words))) for words in (cells.TRUE, cells.FALSE))
    is_word = is_true | is_false
    values = np.where(is_true, 1.0, np.where(is_false, 0.0, np.nan))
    pending = ~is_missing & ~(is_word & (not style.forbids_words))
    if style.blanks_are_zeros:
        values[flags(pc.is_in(shapes.distinct, pa.array(cells.BLANK)))] = 0.0
    if style.unit in dimensions.CURRENCIES:
        is_zero = flags(pc.match_substring_regex(shapes.distinct, cells.NO_MONEY))
        values[is_zero], pending[is_zero] = 0.0, False
    has_words = bool(is_word.any())
    if len(text) and pending.all():
        return Parsed(*_numbers(text, shapes, style, refuse), has_words)
    values, pending = values[shapes.codes], pending[shapes.codes]
    if not pending.any():
        return Parsed(values, None, has_words)

    def refuse_among(wrong: Flags, cause: str, remedy: Remedy) -> HowsureError:
        return refuse(np.arange(len(pending)) == np.flatnonzero(pending)[np.argmax(wrong)], cause, remedy)

    text = text.filter(pending)
    values[pending], decimal = _numbers(text, _shapes(text), style, refuse_among)
    return Parsed(values, decimal, has_words)


def _numbers(text: pa.Array, shapes: _Shapes, style: Style, refuse: Refuse) -> tuple[Floats, str | None]:
    if style.decimal == "." and (style.bare_unit or not style.unit):
        # A cast that fails takes as long as many that work, so the shapes go first.
        with suppress(pa.ArrowInvalid):
            shapes.distinct.cast(pa.float64())
            return _scaled(text.cast(pa.float64()).to_numpy(), style.bare_unit, style.unit), "."
    if style.unit and dimensions.is_time(style.unit) and _may_hold_clocks(shapes):
        minutes, seconds = _minutes_and_seconds(text)
        values, proven = _quantities(seconds, _shapes(seconds), style, refuse)
        return values + _scaled(minutes, "min", style.unit), proven
    return _quantities(text, shapes, style, refuse)


def _may_hold_clocks(shapes: _Shapes) -> bool:
    return any(flags(pc.match_substring_regex(shapes.distinct, pattern)).any() for pattern in _CLOCKS)


def _minutes_and_seconds(text: pa.Array) -> tuple[Floats, pa.Array]:
    """1:02.5 is 1 and "02.5 s". Any other cell is 0 and itself."""
    minutes = np.zeros(len(text))
    for pattern, fields in _CLOCKS.items():
        if (clock := pc.extract_regex(text, pattern)).null_count < len(text):
            for name, factor in fields.items():
                count = pc.utf8_lpad(pc.fill_null(pc.struct_field(clock, name), ""), 1, "0")
                minutes += factor * count.cast(pa.float64()).to_numpy()
            seconds = pc.binary_join_element_wise(pc.struct_field(clock, "seconds"), "s", " ")
            text = pc.coalesce(seconds, text)
    return minutes, text


def _quantities(text: pa.Array, shapes: _Shapes, style: Style, refuse: Refuse) -> tuple[Floats, str | None]:
    def refuse_shapes(wrong: Flags, cause: str, remedy: Remedy) -> HowsureError:
        return refuse(wrong[shapes.codes], cause, remedy)

    parts = pc.extract_regex(shapes.distinct, cells.NUMBER)
    digits = pc.struct_field(parts, "digits")
    decimal, proven = _decimal_mark(digits, style, refuse_shapes)
    signs = np.where(flags(pc.is_in(pc.struct_field(parts, "sign"), pa.array(["-", "−"]))), -1.0, 1.0)
    values = _magnitudes(text, shapes, digits, decimal) * signs[shapes.codes]
    stated = pc.binary_join_element_wise(pc.struct_field(parts, "currency"), pc.struct_field(parts, "unit"), "")
    # Adding zero turns -0 into 0.
    return _in_one_unit(values, stated, shapes, style, refuse) + 0.0, proven


def _decimal_mark(digits: pa.Array, style: Style, refuse: Refuse) -> tuple[str, str | None]:
    """The mark that all these are read with, and the same again if it is proven."""
    fits = _fits(digits)
    if not (fits["."] | fits[","]).all():
        remedy = Advice(_LEAVE_OUT, " For outcomes such as pass and fail, give the measure ", _SUCCESS, ".")
        raise refuse(~(fits["."] | fits[","]), "is not a finite number.", remedy)
    proven = style.decimal or _first_unambiguous(fits)
    decimal = proven or _unproven_decimal(digits, style, refuse)
    if not fits[decimal].all():
        decimal_key = Setting("read", decimal="...")
        remedy = Advice("Write every number in the column the same way, and check ", decimal_key, " if it is set.")
        raise refuse(~fits[decimal], f"does not use the decimal mark {decimal!r} that the column does.", remedy)
    return decimal, proven


def _magnitudes(text: pa.Array, shapes: _Shapes, digits: pa.Array, decimal: str) -> Floats:
    """Each cell's digits and exponent, as a number. `digits` are those of the shapes."""
    if around := _characters(shapes.distinct) - set("01.,"):
        text = pc.ascii_trim(text, "".join(around))
    for grouper in _characters(digits) - {"0", "1", decimal}:
        text = pc.replace_substring(text, grouper, "")
    if decimal == ",":
        content, offsets = bytes_of(text)
        text = text_array(content.tobytes().replace(b",", b"."), offsets)
    return np.asarray(text.cast(pa.float64()).to_numpy())


def _characters(text: pa.Array) -> set[str]:
    return set("".join(text.to_pylist()))


def _unproven_decimal(digits: pa.Array, style: Style, refuse: Refuse) -> str:
    has_comma, has_point = (flags(pc.match_substring(digits, mark)) for mark in ",.")
    if has_comma.any():
        raise refuse(has_comma, "could have a decimal comma or a thousands separator.", SETTLE_DECIMAL)
    if has_point.any() and style.distrusts_points:
        raise refuse(has_point, "could have a decimal point or a thousands separator.", SETTLE_DECIMAL)
    return "."


def _in_one_unit(values: Floats, stated: pa.Array, shapes: _Shapes, style: Style, refuse: Refuse) -> Floats:
    """`stated` has the unit of each shape."""
    encoded = stated.dictionary_encode()
    codes = encoded.indices.to_numpy()[shapes.codes]
    for code, written in enumerate(encoded.dictionary.to_pylist()):
        chosen, unit = codes == code, written or style.bare_unit
        if unit is None and style.unit and (values[chosen] != 0).any():
            unit_key = Setting("measure", column=style.column, unit="...")
            remedy = Advice("Say what bare numbers are in: ", unit_key, ". ", _LEAVE_OUT)
            raise refuse(chosen & (values != 0), f"has no unit, where other cells are in {style.unit}.", remedy)
        if unit and (style.unit is None or dimensions.conversion(unit, style.unit) is None):
            expected = f"in {style.unit}" if style.unit else "bare numbers"
            cause = f"is in {unit}, where the column is {expected}."
            remedy = Advice("Keep one kind of quantity in a column, and check the measure's ", Setting(unit=None), ".")
            raise refuse(chosen, cause, remedy)
        if unit != style.unit:
            values[chosen] = _scaled(values[chosen], unit, style.unit)
    return values


def settled(style: Style, head: pa.Array) -> tuple[Style, bool]:
    """The style once a column's first cells have been seen, and whether they were all plain numbers."""
    if style.success is not None:
        return style, False
    head = missing_codes.blanked(head, style.missing_codes, style.decimal)
    try:
        numbers = _without_plain_blanks(head).cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return _settled_by_words(style, head), False
    is_plain = (
        not style.blanks_are_zeros
        and all(map(missing_codes.is_number, style.missing_codes))
        and style.decimal != ","
        and not (style.distrusts_points and style.decimal is None)
        and bool(style.bare_unit or not style.unit)
    )
    return replace(style, forbids_words=bool(((numbers != 0) & (numbers != 1)).any())), is_plain


def _without_plain_blanks(text: pa.Array) -> pa.Array:
    """Less the cells that Arrow's parser takes for missing. Most columns have none, which their bytes show sooner."""
    content, offsets = bytes_of(text)
    if b"NA" not in content.tobytes() and (offsets[1:] > offsets[:-1]).all():
        return text
    return pc.if_else(pc.is_in(text, pa.array(["", "NA"])), None, text).drop_null()


def _settled_by_words(style: Style, head: pa.Array) -> Style:
    """A column that starts mostly with true and false must be all outcomes. In any other, such a word is an error."""
    lowered = pc.utf8_lower(pc.utf8_trim_whitespace(head))
    words = int(flags(pc.is_in(lowered, pa.array(cells.TRUE + cells.FALSE))).sum())
    # Blanks, 0 and 1 suit either kind of column, so they have no vote.
    votes = len(head) - int(flags(pc.is_in(lowered, pa.array((*cells.MISSING, "0", "1")))).sum())
    is_binary = style.must_be_binary or 0 < votes <= 2 * words
    return replace(style, forbids_words=2 * words < votes, must_be_binary=is_binary)
