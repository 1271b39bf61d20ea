"""Sentences about where a result came from, and whether it kept to its registration."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from howsure.results import Analysis
from howsure.spec.run import WORKING_TREE


def registration_sentences(analysis: Analysis) -> list[str]:
    entries = analysis.provenance.get("registrations") or []
    sentences = []
    for at, entry in reversed(list(enumerate(entries))):
        when = (
            f"on {entry['date']}, {'when data already existed' if entry['data_existed'] else 'before there was data'}"
        )
        which = "its registration" if at == len(entries) - 1 else "an earlier registration"
        if entry["departures"]:
            sentences.append(f"This study departs from {which} ({when}): {'; '.join(entry['departures'])}.")
        else:
            sentences.append(f"This study follows {which} ({when}).")
    return sentences


def departs(analysis: Analysis) -> bool:
    return any(entry["departures"] for entry in analysis.provenance.get("registrations") or [])


def revision_sentences(analysis: Analysis) -> list[str]:
    return about_revisions(analysis.provenance.get("revisions") or [])


def about_revisions(revisions: Sequence[Mapping[str, str]]) -> list[str]:
    if not revisions:
        return []
    sentences = [f"The code measured: {'; '.join(map(_revision, revisions))}."]
    for one, other in combinations(revisions, 2):
        if one["sha256"] == other["sha256"]:
            sentences.append(f"{one['system']} and {other['system']} are the same code, so any difference is noise.")
    return sentences


def _revision(one: Mapping[str, str]) -> str:
    if one["revision"] != WORKING_TREE:
        return f"{one['system']} is {one['revision']} (commit {one['commit'][:12]})"
    start = f", on commit {one['commit'][:12]}" if one["commit"] else ""
    return f"{one['system']} is the working tree (content {one['sha256'][:12]}{start})"


def machine_sentences(analysis: Analysis) -> list[str]:
    return [_machine(machine) for machine in analysis.provenance.get("machines") or []]


def _machine(machine: Mapping[str, Any]) -> str:
    return (
        f"Measured on {machine.get('processor')}, {machine.get('cores')} cores, {machine.get('memory')}, "
        f"{machine.get('system')}."
    )
