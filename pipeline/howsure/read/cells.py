"""What the text of a single cell can be."""

import re
from collections import Counter
from decimal import Decimal

from howsure.spec import dimensions

#: The missing cells that could also mean zero.
BLANK = ("", "-", "--", "–", "—")
MISSING = (*BLANK, "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "nil", "\\n")
#: Zero in a spreadsheet's accounting format.
NO_MONEY = "^(?:[$€£] *-|-[ \u00a0]*[$€£])$"
TRUE, FALSE = ("true", "yes", "wahr", "vrai"), ("false", "no", "falsch", "faux")
#: Spaces and apostrophes only ever group thousands.
GROUPERS = " \u00a0\u202f\u2009'’_"
#: Sign, currency, digits with any separators, exponent, unit. Both Python and Arrow read this pattern.
NUMBER = (
    "^(?P<sign>[-+−]?) ?(?P<currency>[$€£]?) ?"
    f"(?P<digits>[0-9](?:[0-9.,{GROUPERS}]*[0-9])?[.]?|[.,][0-9]+)"
    "(?P<exponent>[eE][-+]?[0-9]+)?[ \u00a0\u202f]*(?P<unit>[A-Za-zµμ%$€£][A-Za-zµμ/]*)?$"
)
_NUMBER = re.compile(NUMBER)
_PLAIN_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*|,(?![0-9]{3}$)[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
#: As the shell's `time` prints it: 1m2.5s.
MINUTES_AND_SECONDS = "^(?P<minutes>[0-9]+)m ?(?P<seconds>[0-9]+(?:[.,][0-9]+)?)s$"
_OTHER_VALUE = re.compile(f"{MINUTES_AND_SECONDS}|{NO_MONEY}")
#: 1:02.5 or 0:01:02. It is read only in a column that is asked for, since it is usually a time of day.
CLOCK = "^(?:(?P<hours>[0-9]+):)?(?P<minutes>[0-9]+):(?P<seconds>[0-5][0-9](?:[.,][0-9]+)?)$"


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in MISSING


def is_value(cell: str) -> bool:
    """A number, with or without a unit, or true or false."""
    cell = cell.strip()
    if len(cell) > 100:
        return False
    if cell.isascii() and cell.replace(".", "", 1).isdigit():
        return True
    if match := _NUMBER.match(cell):
        unit, digits = match["unit"], match["digits"]
        is_known = not unit or unit in "%$€£" or "/" in unit or dimensions.is_time_or_size(unit)
        return is_known and not re.search(f"[{GROUPERS}](?![0-9]{{3}}(?![0-9]))|[.,].*[{GROUPERS}]", digits)
    return cell.casefold() in TRUE + FALSE or _OTHER_VALUE.match(cell) is not None


def plain_number(cell: str) -> Decimal | None:
    """The exact value of a bare number. None for any other cell, and for 1,250, which could be two."""
    return Decimal(cell.replace(",", ".")) if _PLAIN_NUMBER.fullmatch(cell) else None


def is_zero(cell: str) -> bool:
    return cell.casefold() in (*FALSE, "n") or (is_value(cell) and not re.search("[1-9]", cell) and cell not in TRUE)


def mostly_values(cells: list[str]) -> bool:
    filled = {cell: count for cell, count in Counter(cells).items() if not is_missing(cell)}
    return 2 * sum(count for cell, count in filled.items() if is_value(cell)) > sum(filled.values())
