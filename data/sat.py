"""Three branching rules of a small SAT solver, on random 3-SAT formulas: `python data/sat.py` writes the logs in sat/.

A run is ended after one second of CPU time. As with a real solver, its log then has no result.
"""

import random
import signal
import time
from collections import Counter
from pathlib import Path

LIMIT, FORMULAS = 1.0, 40
#: Variables and clauses. Formulas are hardest near 4.26 clauses for each variable.
FAMILIES = {"loose": (120, 420), "critical": (90, 383), "tight": (120, 720)}


def first(clauses):
    return clauses[0][0]


def frequent(clauses):
    return Counter(literal for clause in clauses for literal in clause).most_common(1)[0][0]


def weighted(clauses):
    """Jeroslow and Wang's rule: a literal in a short clause counts for more."""
    scores = Counter()
    for clause in clauses:
        for literal in clause:
            scores[literal] += 2.0 ** -len(clause)
    return scores.most_common(1)[0][0]


def assuming(literal, clauses):
    return [[other for other in clause if other != -literal] for clause in clauses if literal not in clause]


def is_satisfiable(clauses, choose):
    while clauses and len(shortest := min(clauses, key=len)) < 2:
        if not shortest:
            return False
        clauses = assuming(shortest[0], clauses)
    if not clauses:
        return True
    literal = choose(clauses)
    return any(is_satisfiable(assuming(guess, clauses), choose) for guess in (literal, -literal))


def formula(name, variables, clauses):
    rng = random.Random(name)
    return [[rng.choice((-1, 1)) * one for one in rng.sample(range(1, variables + 1), 3)] for _ in range(clauses)]


def give_up(*_):
    raise TimeoutError


def outcome(clauses, choose):
    started = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, LIMIT)
    try:
        answer = "SATISFIABLE" if is_satisfiable(clauses, choose) else "UNSATISFIABLE"
        signal.setitimer(signal.ITIMER_PROF, 0)
    except TimeoutError:
        return "c interrupted"
    return f"s {answer} after {time.process_time() - started:.4f} s"


signal.signal(signal.SIGPROF, give_up)
for family, (variables, clauses) in FAMILIES.items():
    logs = {rule: [] for rule in (first, frequent, weighted)}
    for number in range(1, FORMULAS + 1):
        name = f"{family}-{number}"
        for rule in random.sample(list(logs), len(logs)):
            heading = f"c reading {name}: {variables} variables, {clauses} clauses"
            logs[rule] += [heading, outcome(formula(name, variables, clauses), rule)]
    for rule, lines in logs.items():
        path = Path(__file__).with_name("sat") / rule.__name__ / f"{family}.log"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n")
