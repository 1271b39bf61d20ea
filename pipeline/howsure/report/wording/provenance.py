"""Sentences about where a result came from, and whether it kept to its registration."""

from collections.abc import Mapping
from typing import Any

from howsure.results import Analysis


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


def machine_sentences(analysis: Analysis) -> list[str]:
    return [_machine(machine) for machine in analysis.provenance.get("machines") or []]


def _machine(machine: Mapping[str, Any]) -> str:
    return (
        f"Measured on {machine.get('processor')}, {machine.get('cores')} cores, {machine.get('memory')}, "
        f"{machine.get('system')}."
    )
