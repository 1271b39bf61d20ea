import os
from pathlib import Path

import pytest

from helpers import SPEC, TIMES
from howsure.build.discovery import find_specs, stray_registrations
from howsure.cli.commands.building import with_default_depfile

REFUTED = SPEC.replace("less", "greater")


def found():
    return [spec.as_posix() for spec in find_specs([])]


@pytest.mark.parametrize("name", ["specs/B.YAML", "specs/b.Yml", "shared/b.yaml"])
def test_the_gate_sees_every_spec(write, cli, name):
    write("data/times.csv", TIMES)
    write("specs/a.yaml", SPEC)
    write("shared/notes.txt", "")
    Path("specs/linked").symlink_to("../shared")
    write(name, REFUTED)
    assert cli("check").status == 1


def test_a_folder_is_read_once_however_many_links_lead_to_it(write):
    for name in ("specs/real/a.yaml", "shared/b.yaml", "specs/.hidden/c.yaml"):
        write(name, SPEC)
    links = {"specs/alias": "real", "specs/real/up": "..", "specs/out": "../shared", "shared/back": "../specs"}
    for link, target in links.items():
        Path(link).symlink_to(target)
    assert found() == ["specs/out/b.yaml", "specs/real/a.yaml"]


@pytest.mark.parametrize("command", ["check", "build", "verify"])
@pytest.mark.parametrize("target", ["../unmounted", "more"])
def test_a_broken_link_is_an_error(write, cli, command, target):
    write("specs/a.yaml", SPEC)
    Path("specs/more").symlink_to(target)
    done = cli(command)
    assert (done.status, f"specs/more: this link to {target} is broken" in done.err) == (2, True)


def test_an_editors_lock_is_no_broken_link(write):
    write("specs/a.yaml", SPEC)
    Path("specs/.#a.yaml").symlink_to("me@laptop.123")
    assert found() == ["specs/a.yaml"]


def test_an_unreadable_folder_is_an_error(write, cli, monkeypatch):
    write("specs/private/a.yaml", SPEC)
    listdir = os.listdir

    # Permissions do not bind root, who runs the tests in a container.
    def refuse_private(folder):
        if Path(folder).name == "private":
            raise PermissionError(13, "Permission denied")
        return listdir(folder)

    monkeypatch.setattr(os, "listdir", refuse_private)
    done = cli("check")
    assert (done.status, "specs/private: cannot be searched for specs" in done.err) == (2, True)


def test_a_suffix_in_capitals_names_a_spec_everywhere(write):
    spec = write("specs/B.YAML", SPEC)
    write("specs/B.registration.json", "{}")
    assert stray_registrations([spec]) == []
    assert with_default_depfile(["build", "--depfile", "B.YAML"]) == ["build", "--depfile=howsure.d", "B.YAML"]
