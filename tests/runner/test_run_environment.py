"""What a measured command is started with."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SHOW_ENVIRONMENT = """
from pathlib import Path
from howsure.runner.execution.commands import Command
from howsure.runner.execution.executor import processes
with processes(Path("specs")) as executor:
    executor.run(Command(("awk", 'BEGIN { for (name in ENVIRON) print name "=" ENVIRON[name] > "seen" }')), None)
"""

#: conda-forge builds its Python against a C library that is too old for `setsid`.
LAUNCH_WITHOUT_SETSID = """
import os
from howsure.runner.execution.launcher import Launcher
spawn = os.posix_spawn
def without_setsid(*arguments, setsid=False, **options):
    if setsid:
        raise NotImplementedError
    return spawn(*arguments, **options)
os.posix_spawn = without_setsid
print(Launcher().run("/bin/sh", ["sh", "-c", "exit 7"], {}, ".", os.devnull, os.devnull, 0.0)[4])
"""


@pytest.mark.parametrize("locale", [{}, {"LANG": "C"}, {"LC_CTYPE": "C"}, {"LC_CTYPE": "C.UTF-8"}, {"LC_ALL": "C"}])
def test_commands_see_their_own_folder_and_the_callers_locale(folder, locale):
    if locale == {"LC_CTYPE": "C"} and sys.platform != "linux":
        pytest.skip("only Linux keeps the value that Python replaced")
    Path("specs").mkdir()
    others = {name: value for name, value in os.environ.items() if not name.startswith(("LC_", "LANG"))}
    subprocess.run([sys.executable, "-c", SHOW_ENVIRONMENT], env=others | locale | {"PWD": str(folder)}, check=True)
    seen = dict(line.partition("=")[::2] for line in Path("specs/seen").read_text().splitlines())
    assert {name: value for name, value in seen.items() if name.startswith(("LC_", "LANG"))} == locale
    assert seen["PWD"] == str(folder / "specs")


def test_commands_start_where_posix_spawn_has_no_setsid():
    done = subprocess.run([sys.executable, "-c", LAUNCH_WITHOUT_SETSID], capture_output=True, text=True)
    assert done.stdout == "7\n", done.stderr
