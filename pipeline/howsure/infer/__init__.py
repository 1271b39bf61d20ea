"""A spec for files that came without one.

`evidence/` says what the rows show, `roles/` scores each column's possible roles by it, and `weighing.py` keeps the
readings that score about as well as the best. One reading is reported choice by choice; several are put to the user.
"""

from howsure.infer.asking import UnclearTable
from howsure.infer.drafting import Draft, draft

__all__ = ["Draft", "UnclearTable", "draft"]
