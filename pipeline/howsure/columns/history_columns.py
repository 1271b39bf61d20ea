"""The columns that may say when, and on what machine, a commit was measured."""

import re
from collections.abc import Iterable

from howsure.columns import names
from howsure.read.cells import is_missing

_ID = r"[_ .]?(id|no|nr|num|number)"
#: A name that leaves no doubt that its numbers count builds. `build` alone may be how long one took.
BUILD_NUMBER = re.compile(rf"((ci|github)[_ ])?(build|run|pipeline|nightly|release|revision){_ID}")
MACHINE = re.compile(
    r"((ci|build|test|bench(mark)?)[_ ])?(cpu|processor|gpu|runner|host|machine|agent|hardware|instance(?=[_ ]type)"
    r"|node(?=[_ ]?name))([_ ]?(name|id|model|type|kind|brand|label|class))*"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?([T _].*)?|\d\d?([-/.])\d\d?\3\d{4}([T _,].*)?|\d\d?([-/])\d\d?\5\d\d([ ,].*)?"
    rf"|(\w+,? )?(\d\d?[- ]{_MONTH}[- ,]+|{_MONTH} +\d\d?,? ([\d:]+ )?)\d{{4}}\b.*",
    re.I,
)


def are_mostly_dates(cells: Iterable[str]) -> bool:
    found = [bool(_DATE.fullmatch(cell)) for cell in cells if not is_missing(cell)]
    return 2 * sum(found) > len(found)


def is_named_as_order(column: str) -> bool:
    return any(names.matches(pattern, column) for pattern in (names.DATE, names.BUILD, names.COMMIT, BUILD_NUMBER))
