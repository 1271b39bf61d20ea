"""The spec: what the user wants to know, and where the data is.

`yaml_text.py` parses the YAML and remembers each key's line. `loader.py` checks the keys against the pydantic models in
`keys.py` and `run.py`, and reports every problem at once. The result is a `Study`: a `Spec` together with where it came
from, so that a later stage can still point to a line.

Values are written as people say them. `quantities.py` parses 5% and 2 ms, `dimensions.py` converts between units of
measure, and `hypothesis.py` parses claims. `fields.py` wraps these as types for the models.

Only the keys that questions share are here. Each question adds its own keys and rules, which the loader is given as a
`Grammar`.
"""
