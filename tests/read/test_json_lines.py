"""Arrow's reading of a block is held to that of Python's `json`."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from howsure.errors import HowsureError
from howsure.read import streams
from howsure.read.formats.json_lines import JsonKey, JsonLinesBlock, JsonLinesTable
from howsure.read.table import Request, Source

SOURCE = Source("", "d.jsonl", "d.jsonl")
VALUES = {
    pa.string(): ['"old"', '""', '"1,5"', '"2027-01-01"', '"é\\n"', '"\\ud83d\\ude00"', '"\\udc00"', '"}{"'],
    pa.int64(): ["0", "-0", "12", "-7", "9007199254740993", "99999999999999999999"],
    pa.float64(): ["1.10", "2.125", "3", "1e-7", "0.30000000000000004", "NaN", "1e200", "-Infinity"],
    pa.bool_(): ["true", "false"],
}
ODD_VALUES = ["null", "[1]", "{}", '{"b": 1}', "01", "'a'", *(value for own in VALUES.values() for value in own)]
ODD_LINES = ["", " ", "{}", "{} {}", "{},{}", "null", "[]", "{", '{"x":', "1}", ' {"x": 1}', '{"x": 1, "x": 2}']


@st.composite
def blocks(draw):
    keys = [JsonKey(name, draw(st.sampled_from(list(VALUES)))) for name in ("x", "a.b")]
    nestings = ['{"x": %s, "a": {"b": %s}}', '{"x":%s,"a.b":%s,"unused":[{}]}']
    usual = draw(st.sampled_from(nestings))

    def mostly(common, rare):
        return draw(st.sampled_from(rare if draw(st.integers(0, 15)) == 7 else common))

    def line():
        values = tuple(mostly([*VALUES[key.kind], "null"], ODD_VALUES) for key in keys)
        return mostly([mostly([usual], nestings) % values], ODD_LINES)

    end = draw(st.sampled_from(["\n", "\r\n"]))
    content = (end.join(line() for _ in range(draw(st.integers(1, 4)))) + draw(st.sampled_from(["", end]))).encode()
    return JsonLinesBlock(SOURCE, streams.Cut(content, 5, streams.count_lines(content), True), keys)


@settings(max_examples=600, deadline=None, derandomize=True)
@given(blocks(), st.sampled_from([Request((0, 1), ()), Request((0,), (1,)), Request((1,), (0,)), Request((), (0, 1))]))
def test_arrow_gives_what_python_does_or_nothing(block, request_made):
    if (quick := block.by_arrow(request_made)) is None:
        return
    plain = block.by_python(request_made)
    assert quick.lines.tolist() == plain.lines.tolist()
    for at, column in quick.columns.items():
        cells = plain.column(at).to_pylist()
        if column.type == pa.float64():
            assert at not in request_made.texts
            np.testing.assert_array_equal(column.to_numpy(), [float(cell or "nan") for cell in cells])
        else:
            assert column.to_pylist() == cells


def table_of(text):
    return JsonLinesTable(streams.text_in_memory(SOURCE, text), [])


@pytest.fixture(autouse=True)
def _no_file(monkeypatch):
    monkeypatch.setattr(streams, "size_of", lambda source: 1)


def test_arrow_reads_an_ordinary_block_and_python_keeps_a_version():
    (block,) = table_of('{"s":"a","v":1.10,"m":{"ms":2}}\n{"s":"b","v":1.1}\n').blocks()
    assert block.by_arrow(Request((0,), (1, 2))).first(1) == [[1.1, 2.0, "a"]]
    assert block.rows(Request((1,), ())).first(2) == [["1.10"], ["1.1"]]


@pytest.mark.parametrize("fault", ['{"x": 1} {"x": 2}', '{"x": 1},{"x": 2}', '{"x":', "3"])
def test_a_fault_in_a_later_block_keeps_its_line(monkeypatch, fault):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 100)
    table = table_of('{"x": 1}\n' * 50 + "\n" + fault + '\n{"x": 1}\n')
    with pytest.raises(HowsureError, match=r"52.*not a whole JSON object"):
        [block.rows(Request((), (0,))) for block in table.blocks()]
