"""The command line: arguments, printing and exit statuses.

`app.py` lists the commands, and `commands/` declares each with its flags. Most flags stand for a spec's keys, and are
declared once, in `spec_flags.py`. The other modules hold what several commands share: `output.py` prints,
`measuring.py` shows a run in progress, `checking.py` gates specs, and `answers.py` prints and gates for a command that
has no spec.

Two rules shape the code. Start-up must be quick, so a command imports its stages only when it runs. And exit status 1
means that a claim is refuted, so `exiting.py` makes every failure exit with 2. That is why even Typer is imported late.
"""

import gc
import os
import sys

from howsure.cli import exiting
from howsure.errors import HowsureError
from howsure.no_pandas import hide_pandas


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] not in (["run"], ["bench"], ["bisect"]):
        # Measured commands must not inherit these. Blocks are already parallel, and idle BLAS threads spin.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Pydantic would read every installed package's metadata, to look for plugins.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Importing the libraries makes many objects and no garbage; collecting then, and at exit, costs a fifth of a run.
    gc.set_threshold(1_000_000)
    if not any(word.startswith("--scheduler") for word in arguments):
        # Dask would report that this machine lacks a package that its workers have.
        hide_pandas()
    # CPython keeps frames in 16 kB chunks. A busy loop at a chunk's edge gets and frees a chunk at every call, which
    # by luck can cost a sixth of a run. A frame this large gets a chunk with room for all the later ones.
    execute.__code__ = execute.__code__.replace(co_stacksize=1 << 15)
    try:
        exiting.run_and_exit(lambda: execute(arguments))
    finally:
        gc.freeze()


def execute(arguments: list[str]) -> None:
    """Ends by raising SystemExit, unless something fails that is not the input's fault."""
    from howsure.cli.app import app
    from howsure.cli.commands.building import with_default_depfile
    from howsure.cli.output import complain

    try:
        app(with_default_depfile(arguments), prog_name="howsure")
    except HowsureError as error:
        complain(error)
        sys.exit(exiting.FAILED)
