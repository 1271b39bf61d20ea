"""Units of time and size, and how headers name them."""

import re
from fractions import Fraction

_TIME = {
    "ps": Fraction(1, 10**12),
    "ns": Fraction(1, 10**9),
    "us": Fraction(1, 10**6),
    "ms": Fraction(1, 10**3),
    "s": Fraction(1),
    "min": Fraction(60),
    "h": Fraction(3600),
}
_SIZE = {"B": Fraction(1)} | {
    name: Fraction(base**power)
    for base, names in ((1000, ("kB", "MB", "GB", "TB")), (1024, ("KiB", "MiB", "GiB", "TiB")))
    for power, name in enumerate(names, 1)
}
_SPELLINGS = {name.casefold(): name for name in _TIME | _SIZE} | {
    spelling: name
    for name, spellings in {
        "ns": "nsec nanos nanosecond nanoseconds",
        "us": "μs usec μsec micros microsecond microseconds",
        "ms": "msec msecs millis millisecond milliseconds",
        "s": "sec secs second seconds",
        "min": "mins minute minutes",
        "h": "hr hrs hour hours",
        "B": "byte bytes",
    }.items()
    for spelling in spellings.split()
}
_PREFIXES = {"n": -9, "u": -6, "µ": -6, "μ": -6, "m": -3, "k": 3, "K": 3, "M": 6, "G": 9, "T": 12}
CURRENCIES = ("$", "€", "£")
_BITS = {"b", "Kb", "Mb", "Gb", "Tb"}
# As the last word of a header these more often mean something else: time_min, system_b, part_h.
_NOT_A_SUFFIX = {"min", "mins", "h", "b", "ps", "hr"}
_WORD_FOR_TIME = re.compile(
    r"\w*times?|latenc(y|ies)|durations?|elapsed|(delay|pause|wait)s?|wall|cpu|user|sys|real|t|total|mean|avg|average"
    r"|median|min|max|p\d+"
)
_WORD_FOR_SIZE = re.compile("size|mem|rss|heap|alloc|byte|length|payload|disk|data|file|read|writ|sent|received", re.I)
#: time_ms and time in ms; timeMs and memoryMB; and Time/s, as physicists write a time in seconds.
_NAME_THEN_UNIT = (
    re.compile(r"(.+?)(?:[_ ]in)?[_ ]([^\W\d_]+)"),
    re.compile(r"(.+?[a-z])(?:In)?([A-Z][a-z]+|[KMGT]i?B)"),
    re.compile(r"(.*?(?:time|latency|duration)) ?/ ?(\w+)", re.I),
)
#: A plural, or a usual name for what a speed counts.
_THINGS_COUNTED = re.compile(
    r"\w+[^siu]s|img|image|frame|sample|token|op|it|iter|msg|tx|txn|event|word|request|throughput|speed|rate"
)


def canonical(unit: str) -> str:
    """The usual spelling of a unit; one that is not known stays as written."""
    parts = [part.strip() for part in unit.split("/")]
    return "/".join(part if part in _BITS else _SPELLINGS.get(part.casefold(), part) for part in parts)


def is_time(unit: str | None) -> bool:
    return unit is not None and canonical(unit).removesuffix("/op") in _TIME


def is_time_or_size(unit: str | None) -> bool:
    return unit is not None and (bool(ladder(unit)) or is_time(unit))


def conversion(source: str, target: str) -> Fraction | None:
    """What to multiply by to go from one unit to the other, or None if they measure unlike things."""
    source_parts, target_parts = canonical(source).split("/"), canonical(target).split("/")
    # A threshold of "2 ms" is plain enough on a measure in ns/op.
    for parts in (source_parts, target_parts):
        if parts[1:] == ["op"]:
            parts.pop()
    if len(source_parts) != len(target_parts):
        return None
    factor = Fraction(1)
    for position, (one, other) in enumerate(zip(source_parts, target_parts, strict=True)):
        if one != other:
            scale = next((scale for scale in (_TIME, _SIZE) if one in scale and other in scale), None)
            scale = scale or _by_prefixes(one, other)
            if scale is None:
                return None
            factor *= scale[other] / scale[one] if position else scale[one] / scale[other]
    return factor


def _by_prefixes(one: str, other: str) -> dict[str, Fraction] | None:
    """The sizes of two units that are not known, but differ only as kJ and MJ do."""

    def readings(unit: str) -> dict[str, Fraction]:
        is_prefixed = unit[:1] in _PREFIXES and unit[1:].isalpha()
        return {unit: Fraction(1)} | ({unit[1:]: Fraction(10) ** _PREFIXES[unit[0]]} if is_prefixed else {})

    if {one, other} & {*_TIME, *_SIZE}:
        return None
    first, second = readings(one), readings(other)
    return next(({one: first[base], other: second[base]} for base in first if base in second), None)


def ladder(unit: str) -> list[str]:
    """The units, smallest first, that a large or small value in `unit` could be shown in."""
    head, slash, rest = canonical(unit).partition("/")
    for steps in (["ns", "us", "ms", "s"], ["B", "kB", "MB", "GB", "TB"], ["KiB", "MiB", "GiB", "TiB"]):
        if head in steps:
            return [step + slash + rest for step in steps]
    return []


def split_header(header: str) -> tuple[str, str | None]:
    """A column's name and the unit that it surely states: `time (ms)`, `time [ms]`, `time_ms`."""
    stem, unit = _split(header)
    is_unsure = (unit == "s" and _may_not_be_seconds(header, stem)) or (unit == "B" and _may_not_be_bytes(header))
    return (header.strip(), None) if is_unsure else (stem, unit)


def possible_unit(header: str) -> str | None:
    """The unit that a header may state. `tests_s` is in seconds, once something else says that it is a time."""
    return _split(header)[1]


def possible_stem(header: str) -> str:
    return _split(header)[0]


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _may_not_be_seconds(header: str, stem: str) -> bool:
    """`images_sec` may be images per second, and `Core(s)` one core or more."""
    words = _words(stem)
    if stem == header.strip() or any(map(_WORD_FOR_TIME.fullmatch, words)):
        return False
    if header.rstrip().endswith((")", "]")):
        return header.strip().casefold() == f"{stem}(s)".casefold()
    return any(map(_THINGS_COUNTED.fullmatch, words[-1:]))


def _may_not_be_bytes(header: str) -> bool:
    """The B of `params (B)` is for billions, and that of `mAP(B)` for boxes."""
    return re.search(r"\bB\W*$", header) is not None and not _WORD_FOR_SIZE.search(header)


def _split(header: str) -> tuple[str, str | None]:
    header = header.strip()
    if match := re.fullmatch(r"(.+?)\s*[(\[]\s*(?:in )?([^()\[\]]{1,20}?)\s*[)\]]", header):
        unit = canonical(match[2])
        if unit == "%" or "/" in unit or unit in _TIME or unit in _SIZE:
            return match[1], unit
    elif match := next(filter(None, (pattern.fullmatch(header) for pattern in _NAME_THEN_UNIT)), None):
        suffix = match[2].casefold()
        is_rate = re.search(r"(^| )(per|[kmg]?b|ops|req|tok|tokens|items|rows)$", " ".join(_words(match[1])))
        if suffix in _SPELLINGS and suffix not in _NOT_A_SUFFIX and not is_rate:
            return match[1], _SPELLINGS[suffix]
    elif (
        header.casefold() in _SPELLINGS
        and len(header) > 1
        and header.casefold() not in _NOT_A_SUFFIX | {"us", "second"}
    ):
        return header, _SPELLINGS[header.casefold()]
    return header, None
