"""Small made-up files in JMeter's format."""

from pytest import approx

from helpers import alone, codes


def test_jmeter_keeps_failures_out_of_the_times(write):
    path = write(
        "r.jtl",
        'timeStamp,elapsed,label,responseMessage,success\n1,100,home,OK,true\n2,5,home,"no, '
        'sorry",false\n3,120,home,OK,true\n',
    )
    assert (alone(path)[0].effect.value, codes(alone(path)[0])) == (110, ["failed_runs", "one_test_run"])
    assert alone(path, measure="success")[0].effect.value == approx(2 / 3)
