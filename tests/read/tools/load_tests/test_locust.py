"""A small made-up log of Locust's requests."""

import pytest

from helpers import alone, codes


@pytest.mark.parametrize("separator", ",;")
def test_each_name_and_method_has_a_result_without_its_failures(write, separator):
    text = "timestamp,request_type,name,response_time_ms,response_length,status_code,exception\n"
    text += "1.5,GET,/,10,3,200,\n1.6,GET,/,1,3,200,\"CatchResponseError('no, sorry')\"\n1.7,GET,/,14,3,200,\n"
    text += "1.8,POST,/,50,3,0,\n1.9,POST,/,70,3,0,\n"
    text = text.replace(",", separator)
    assert [(one.group, one.effect.value, one.unit, codes(one)) for one in alone(write("r.csv", text))] == [
        ({"name": "/", "request_type": "GET"}, 12, "ms", ["failed_runs", "one_test_run"]),
        ({"name": "/", "request_type": "POST"}, 60, "ms", ["one_test_run"]),
    ]


def test_a_method_that_first_comes_late_has_its_own_result(write):
    text = "timestamp,request_type,name,response_time_ms,response_length,status_code,exception\n"
    text += "1.5,GET,/,10,3,200,\n" * 5000 + "1.8,POST,/,50,3,200,\n"
    found = {one.group["request_type"]: one.effect.value for one in alone(write("r.csv", text))}
    assert found == {"GET": 10, "POST": 50}
