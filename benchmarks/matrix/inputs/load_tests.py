"""Simulated output of load tests. Each function writes one system's requests, from their times in milliseconds."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from matrix.inputs.files import write_lines

_PAGES = ("home", "search", "product", "cart", "checkout")
_START = 1_700_000_000_000
_K6_TRENDS = [f"http_req_{part}" for part in ("duration", "blocked", "connecting", "sending", "waiting", "receiving")]


def _requests(times: np.ndarray) -> Iterator[tuple[int, str, float]]:
    """Each one's start in milliseconds, its page and its time."""
    return ((_START + 5 * at, _PAGES[at % len(_PAGES)], time) for at, time in enumerate(times.tolist()))


def jmeter(path: Path, times: np.ndarray) -> None:
    header = "timeStamp,elapsed,label,responseCode,responseMessage,threadName,success,bytes,Latency,Connect"
    lines = (
        f"{start},{time:.0f},{page},200,OK,Users 1-{start % 199},true,5120,{time / 2:.0f},1"
        for start, page, time in _requests(times)
    )
    write_lines(path, [header, *lines])


def locust(path: Path, times: np.ndarray) -> None:
    header = "timestamp,request_type,name,response_time_ms,response_length,status_code,exception"
    lines = (f"{start / 1000},GET,/{page},{time},5120,200," for start, page, time in _requests(times))
    write_lines(path, [header, *lines])


def vegeta(path: Path, times: np.ndarray) -> None:
    lines = (
        f"{start}000000,200,{time * 1e6:.0f},0,5120,,,,{number},GET,http://example.com/{page},"
        for number, (start, page, time) in enumerate(_requests(times))
    )
    write_lines(path, lines)


def k6(path: Path, times: np.ndarray) -> None:
    write_lines(path, _k6_lines(times))


def _k6_lines(times: np.ndarray) -> Iterator[str]:
    for metric in _K6_TRENDS:
        yield f'{{"type":"Metric","data":{{"name":"{metric}","type":"trend","contains":"time"}},"metric":"{metric}"}}'
    for _, page, time in _requests(times):
        tags = f'"expected_response":"true","group":"","method":"GET","name":"{page}","scenario":"shop","status":"200"'
        data = f'"time":"2024-01-01T00:00:00Z","value":{time},"tags":{{{tags}}}'
        yield from (f'{{"metric":"{metric}","type":"Point","data":{{{data}}}}}' for metric in _K6_TRENDS)
