"""A file's bytes: unzipped, as UTF-8, and cut into blocks of whole rows."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import IO, Any, NamedTuple, TypeVar, cast

import numpy as np
import pyarrow as pa

from howsure.errors import Advice, HowsureError, Setting, refusal
from howsure.files.decoding import encoding_of
from howsure.files.locations import opened
from howsure.numerics.series import Integers
from howsure.read.arrays import Flags, text_array
from howsure.read.table import Source

HEAD_BYTES = 1 << 18
BLOCK_BYTES = 4 << 20
LONGEST_LINE = 1 << 20
#: The last block is at least this long, so that it holds all the summary rows at the end.
SHORTEST_LAST_BLOCK = 1 << 16
QUOTE, NEWLINE = ord('"'), ord("\n")
Item = TypeVar("Item")


@contextmanager
def unzipped(source: Source) -> Iterator[IO[bytes]]:
    try:
        with opened(source.location) as stream:
            is_gzip = stream.read(2) == b"\x1f\x8b"
            stream.seek(0)
            try:
                yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if is_gzip else stream
            except (EOFError, zlib.error, gzip.BadGzipFile):
                raise refusal(
                    "the gzip file is cut short or damaged.", "Copy or compress it again.", source.shown
                ) from None
            except UnicodeError:
                raise not_decodable(source) from None
    except OSError as error:
        raise refusal(
            f"cannot be read: {error.strerror}.", "Check the path and its permissions.", source.shown
        ) from None


def start_of(source: Source) -> bytes:
    with unzipped(source) as stream:
        return stream.read(HEAD_BYTES) + stream.readline(LONGEST_LINE + 1)


def not_decodable(source: Source, line: int | None = None) -> HowsureError:
    remedy = Advice("Name its encoding, as in ", Setting("read", encoding="windows-1252"), ".")
    return refusal("the text is not all in one encoding, or is cut short.", remedy, source.shown, line)


def size_of(source: Source) -> int:
    """Its bytes once unzipped, roughly."""
    with opened(source.location) as stream:
        # A guess at how well gzip does on tables.
        factor = 4 if stream.read(2) == b"\x1f\x8b" else 1
        return stream.seek(0, os.SEEK_END) * factor


@dataclass(frozen=True)
class TextFile:
    source: Source
    encoding: str
    #: The start of the text, with LF line ends.
    head: str
    is_whole: bool
    #: Its bytes can go to the parser as they are.
    is_plain_utf8: bool
    #: For text that was made in memory, such as a spreadsheet's.
    content: bytes | None = None

    @contextmanager
    def utf8(self) -> Iterator[IO[bytes]]:
        if self.content is not None:
            yield io.BytesIO(self.content)
            return
        with unzipped(self.source) as stream:
            if self.is_plain_utf8:
                if stream.read(3) != b"\xef\xbb\xbf":
                    stream.seek(0)
                yield stream
            else:
                yield io.BufferedReader(_Utf8(io.TextIOWrapper(stream, self.encoding)))

    def text(self, limit: int, what: str) -> str:
        with self.utf8() as stream:
            content = stream.read(limit + 1)
            if len(content) > limit:
                cause = f"{what} over {limit >> 20} MB is not read."
                raise refusal(cause, "Split it into smaller files, or export it as CSV.", self.source.shown)
            return content.decode()


class _Utf8(io.RawIOBase):
    def __init__(self, text: IO[str]) -> None:
        self._text, self._is_start = text, True

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        text = self._text.read(max(len(buffer) // 4, 1))
        content = (text.removeprefix("\ufeff") if self._is_start else text).encode()
        buffer[: len(content)], self._is_start = content, False
        return len(content)


def open_text(source: Source, start: bytes, encoding: str | None) -> TextFile:
    """`start` is the file's first `HEAD_BYTES` and the rest of that line."""
    is_whole = len(start) < HEAD_BYTES
    if not is_whole:
        # End between two characters in any of the encodings.
        ends = range(len(start) - len(start) % 4, len(start) // 2, -4)
        start = start[: next((end for end in ends if max(start[end - 2 : end]) < 0x80), len(start))]
    encoding = encoding or encoding_of(start)
    try:
        text = start.decode(encoding).removeprefix("\ufeff") if encoding else "\0"
    except UnicodeError:
        raise not_decodable(source) from None
    if encoding is None or re.search(r"[\0-\x06\x0e-\x19]", text[:4096]) or "\0" in text:
        utf16 = Setting("read", encoding="utf-16-le")
        remedy = Advice("Give a table or a benchmark tool's output. UTF-16 with no BOM needs ", utf16, ".")
        raise refusal("this is a binary file, not text.", remedy, source.shown)
    if not text.strip():
        raise refusal("the file is empty.", "Check that the measurements were written to it.", source.shown)
    text = text.replace("\r\n", "\n")
    is_plain = encoding.replace("-", "_") in ("utf_8", "ascii") and "\r" not in text[:-1]
    return TextFile(source, encoding, text.replace("\r", "\n"), is_whole, is_plain)


def text_in_memory(source: Source, text: str) -> TextFile:
    return TextFile(source, "utf_8", text[:HEAD_BYTES], len(text) <= HEAD_BYTES, True, text.encode())


class Cut(NamedTuple):
    content: bytes
    first_line: int
    line_count: int
    is_last: bool


def cut_into_blocks(file: TextFile, skipped_lines: int, separator: str, has_short_end: bool = True) -> Iterator[Cut]:
    """The text after `skipped_lines`, in blocks of whole rows.

    The last block may hold a footer, so every column of it is examined. With `has_short_end` it is kept short.
    """
    with file.utf8() as stream:
        for _ in range(skipped_lines):
            stream.readline()
        line = skipped_lines + 1
        block = _next_block(stream, file.source, line, separator)
        while block:
            count = count_lines(block)
            following = _next_block(stream, file.source, line + count, separator)
            if len(following) < min(SHORTEST_LAST_BLOCK, BLOCK_BYTES):
                block += following
                cut = block.rfind(b"\n", 0, max(len(block) - SHORTEST_LAST_BLOCK, 0)) + 1
                if has_short_end and cut and open_quote(block[:cut], separator) is None:
                    count = count_lines(block[:cut])
                    yield Cut(block[:cut], line, count, False)
                    block, line = block[cut:], line + count
                yield Cut(block, line, count_lines(block), True)
                return
            yield Cut(block, line, count, False)
            block, line = following, line + count


def in_batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Neighbours that together are no larger than a block. One that is no small file's size comes alone."""
    batch: list[Item] = []
    total = 0
    for item in items:
        share = size(item) if size(item) < HEAD_BYTES else BLOCK_BYTES + 1
        if batch and total + share > BLOCK_BYTES:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += share
        if total > BLOCK_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def count_lines(block: bytes) -> int:
    line_ends = int(np.count_nonzero(np.frombuffer(block, np.uint8) == NEWLINE))
    has_unfinished_line = block[-1:] not in (b"", b"\n")
    return line_ends + has_unfinished_line


def lines_of(block: bytes) -> pa.Array:
    """Each with its line end, and none copied. Nothing checks that they are UTF-8."""
    ends = np.flatnonzero(np.frombuffer(block, np.uint8)[:-1] == NEWLINE) + 1
    return text_array(block, np.concatenate([[0], ends, [len(block)]]))


def _next_block(stream: IO[bytes], source: Source, line: int, separator: str) -> bytes:
    """About `BLOCK_BYTES`, and then as many more lines as it takes to end outside quotes."""
    block = stream.read(BLOCK_BYTES) + stream.readline(LONGEST_LINE + 1)
    at = 0
    while at < len(block) - LONGEST_LINE:
        if (end := block.rfind(b"\n", at, at + LONGEST_LINE + 1)) < 0:
            raise line_too_long(source, line + block.count(b"\n", 0, at))
        at = end + 1
    while (opening := open_quote(block, separator)) is not None:
        rest = bytearray()
        while (more := stream.readline(LONGEST_LINE)) and len(block) + len(rest) - opening < LONGEST_LINE:
            rest += more
            if more.count(b'"') % 2:
                break
        else:
            remedy = "Close the quote, or check whether the file was cut short."
            raise refusal(
                "a quote opens here and never closes.", remedy, source.shown, line + block.count(b"\n", 0, opening)
            )
        block += rest
    return block


def line_too_long(source: Source, line: int) -> HowsureError:
    return refusal("a line is over 1 MB long.", "Give a table with one measurement on each line.", source.shown, line)


def regular_quotes(block: bytes, separator: str) -> Integers | None:
    """Where the quotes are, if they simply alternate between opening and closing a field."""
    content = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(content == QUOTE)
    openers = quotes[::2]
    before = content[openers[openers > 0] - 1]
    return quotes if ((before == ord(separator)) | (before == NEWLINE) | (before == QUOTE)).all() else None


def starts_a_row(block: bytes) -> Flags:
    """For each line, whether it starts outside the quotes, which must be regular."""
    content = np.frombuffer(block, np.uint8)
    quotes, breaks = np.flatnonzero(content == QUOTE), np.flatnonzero(content[:-1] == NEWLINE)
    return np.append(True, np.searchsorted(quotes, breaks) % 2 == 0)


def open_quote(block: bytes, separator: str) -> int | None:
    """Where a quoted field starts that the block does not finish. A quote inside a bare field is just a character."""
    has_quoting = len(separator) == 1 and separator != " "
    if not has_quoting or b'"' not in block:
        return None
    if (quotes := regular_quotes(block, separator)) is not None:
        return int(quotes[-1]) if len(quotes) % 2 else None
    quoted_field = rb'^#[^\n]*|(?:^|(?<=[%s])) *"(?:[^"]++|"")*+(")?' % re.escape(separator.encode())
    for match in re.finditer(quoted_field, block, re.M):
        if match[1] is None and not match[0].startswith(b"#"):
            return match.start()
    return None


class Members(NamedTuple):
    """The files of a bundle, as its reader is given them."""

    #: The bundle as a whole.
    source: Source
    files: list[Source]
    text: Callable[[Source], TextFile]
    #: A file's JSON. An error in using it names that file.
    document: Callable[[Source], AbstractContextManager[Any]]
