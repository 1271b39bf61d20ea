"""Every workload, with its rival."""

from matrix.workloads.analyses import QUESTIONS, STATISTICS
from matrix.workloads.formats import FORMATS, HUGE
from matrix.workloads.tools import TOOLS

FAMILIES = {"formats": FORMATS, "tools": TOOLS, "statistics": STATISTICS, "questions": QUESTIONS}
USUAL = [workload for family in FAMILIES.values() for workload in family]
BY_NAME = {workload.name: workload for workload in [*USUAL, HUGE]}
#: By default only these go through every command.
REPRESENTATIVE = ("tiny", "csv", "suite", "go", "parquet")
