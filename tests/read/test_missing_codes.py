import pandas as pd
import pytest

import howsure
from helpers import codes, refusal, spec_for

FRAME = pd.DataFrame({"system": ["old"] * 4 + ["new"] * 4, "x": [1.5, 2.5, -999, 5, 4, 6, 8, -99.9]})
SPEC = spec_for("unpaired", read={"missing_codes": [-999, -99.9, "?"]})
WRITERS = {
    "csv": lambda path: FRAME.to_csv(path, index=False),
    "tsv": lambda path: FRAME.to_csv(path, index=False, sep="\t", decimal=","),
    "txt": lambda path: FRAME.astype(object).replace(-999, "?").to_csv(path, index=False),
    "jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "parquet": FRAME.to_parquet,
    "xlsx": lambda path: FRAME.to_excel(path, index=False),
}


@pytest.mark.parametrize("kind", [*WRITERS, "frame"])
def test_codes_are_left_out(tmp_path, kind):
    path = tmp_path / f"d.{kind}"
    if kind in WRITERS:
        WRITERS[kind](path)
    (found,) = howsure.analyze(SPEC, path if kind in WRITERS else FRAME).findings
    assert [system.value for system in found.systems] == pytest.approx([3, 6])
    assert codes(found)[0] == "missing"


def test_codes_are_lost_rows(cli, write):
    path = write("d.csv", "variant,x\n" + "A,10\nA,11\nB,1\nB,2\nB,-999\nB,?\n" * 10)
    flags = ["--missing-code=-999", "--missing-code=?", "--hypothesis=less", "--json"]
    result = cli("compare", path, *flags)
    assert result.status == 3
    assert result.json["findings"][0]["systems"][1]["value"] == 1.5


def test_labels_have_no_codes():
    spec = {"design": "categories", "measure": "x", "expected": "equal", "read": {"missing_codes": -999}}
    assert "not to labels" in refusal(spec, FRAME)
