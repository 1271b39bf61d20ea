"""Simulated evaluations of language models. Each function writes one model's scores, which are 0 or 1."""

import json
from pathlib import Path

import numpy as np

from matrix.inputs.files import write_json, write_lines

_QUESTION = "A train leaves at noon and travels at a steady speed. Which of these is nearest to its time of arrival?"


def lm_eval(path: Path, scores: np.ndarray) -> None:
    records = (
        {
            "doc_id": number,
            "doc": {"question": _QUESTION, "choices": ["one", "two", "three", "four"]},
            "target": "2",
            "arguments": {"gen_args_0": {"arg_0": f"Question: {_QUESTION}\nAnswer:", "arg_1": " three"}},
            "resps": [[["-1.5", "False"]]],
            "filtered_resps": [["-1.5", "False"]],
            "filter": "none",
            "metrics": ["acc"],
            "doc_hash": f"{number:064x}",
            "acc": float(score),
        }
        for number, score in enumerate(scores)
    )
    write_lines(path, map(json.dumps, records))


def inspect(path: Path, scores: np.ndarray) -> None:
    samples = [
        {
            "id": number,
            "epoch": 1,
            "input": _QUESTION,
            "messages": [{"role": "user", "content": _QUESTION}, {"role": "assistant", "content": "three"}],
            "scores": {"match": {"value": "C" if score else "I", "answer": "three"}},
        }
        for number, score in enumerate(scores, 1)
    ]
    write_json(path, {"status": "success", "eval": {"task": "trains", "model": path.stem}, "samples": samples})
