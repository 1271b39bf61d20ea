"""A spec for files that came without one, as `compare` and `init` need.

Given a table with the columns `version,input,ms`, `draft` should find that `ms` is the measure, that `version` names
the systems, and whether `input` makes pairs or groups. A tool's file needs none of this, since its format says.

A **reading** is one way to give the columns their **roles**. It is built up in steps, each of which decides one role. A
step adds up **clues**, from a column's values and from its name, into a score. Where two scores are close, the reading
forks and both go on. If one reading is left at the end, it is used and each choice is reported as "assumed". If several
are left, the user is asked, with a command for each.

- `drafting.py` is the way in, and `guessing.py` has the order of the steps for each question.
- `reshaping.py` turns a table that lies sideways, or splits names that join two things.
- `grid/` goes next. It reads a table that someone laid out by its structure, and leaves the rest to the clues.
- `evidence/` says what the rows show. `roles/` and `designs/` have the steps, and `weighing.py` the weights.
- `shapes.py` recognises rows that are totals, and `summaries.py` rows that are means of several runs.
- `unused.py` and `denominators.py` make a last check, that no column that was left out would change the answer.
- `asking.py` puts several readings to the user, and `offers.py` names other questions that the table is fit for.
  `trying.py` leaves out any that gives no answer.
"""

from howsure.infer.asking import UnclearTable
from howsure.infer.drafting import Draft, draft
from howsure.infer.trying import Request, Trials

__all__ = ["Draft", "Request", "Trials", "UnclearTable", "draft"]
