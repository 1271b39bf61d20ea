"""How long a command waited for a core that another program held. The launcher imports this, so it imports little.

Linux keeps, for every thread, the time that it ran and the time that it stood in a queue for a core. Where a command's
threads and processes take turns, their time in the queue is time that a quiet machine would have saved. Where they work
side by side, nobody can say how much of it was, and the waiting is not attributed.

A thread's figures vanish when it ends. So a command with several is looked at every few milliseconds.
"""

import os

#: Work side by side, and work that no look saw, may each be this share of the command's time.
TOLERANCE = 0.1
#: Seconds on the processor. Starting a thread takes longer.
_SHORTEST_THREAD = 0.0001
#: Seconds of work side by side. Runtimes do a little of that as they start.
_PLAINLY_PARALLEL = 0.05
#: Parts of the names of the kernel's functions in which a thread waits for another of its own command.
_WAITS_FOR_ITS_OWN = (b"do_wait", b"futex", b"pipe", b"sigsuspend", b"poll", b"select", b"clone", b"fork")


def _read(path: str) -> bytes:
    """Empty if the thread has ended. `open` would take three times as long."""
    try:
        file = os.open(path, os.O_RDONLY)
    except OSError:
        return b""
    try:
        return os.read(file, 1 << 16)
    except OSError:
        return b""
    finally:
        os.close(file)


def ran_and_queued(folder: str) -> tuple[float, float] | None:
    """In seconds. None where the system does not say."""
    figures = _read(f"{folder}/schedstat").split()
    return (int(figures[0]) / 1e9, int(figures[1]) / 1e9) if len(figures) == 3 else None


def _threads_of(process: int) -> list[str]:
    """The folders of its threads, and of those of all its descendants."""
    try:
        folders = [f"/proc/{process}/task/{thread}" for thread in os.listdir(f"/proc/{process}/task")]
    except OSError:
        return []
    children = [int(child) for folder in folders for child in _read(f"{folder}/children").split()]
    return folders + [folder for child in children for folder in _threads_of(child)]


def _has_one_core(folder: str) -> bool:
    try:
        return len(os.sched_getaffinity(int(folder.rpartition("/")[2]))) == 1
    except OSError:
        return False


class _Thread:
    def __init__(self) -> None:
        self.ran = self.queued = 0.0
        self.wants_a_core = False
        #: How long it has been seen to want a core without running. Linux counts that only once it has one.
        self.still_queued = 0.0
        #: While it waits for a timer, a disk or another program: the waiting that had been counted when it began to.
        self.waited_before_pause: float | None = None


class Waiting:
    """The account of one run."""

    def __init__(self, process: int) -> None:
        self._process, self._threads = process, dict[str, _Thread]()
        self._waited = self._side_by_side = 0.0
        #: The end of the latest pause, on a quiet machine's clock. The command could not have finished before it.
        self._earliest_end = 0.0
        self._last_look = 0.0

    def discount_so_far(self) -> None:
        """For a process that existed before it became the command."""
        self.look(0.0)
        self._waited = 0.0

    def had_several_threads(self, processor_time: float) -> bool:
        """Even one that no look saw shows in the whole command's time on the processor."""
        return len(self._threads) > 1 or processor_time - self._seen > _SHORTEST_THREAD

    @property
    def _seen(self) -> float:
        return sum(thread.ran for thread in self._threads.values())

    @property
    def is_plainly_parallel(self) -> bool:
        """Further looks would then only take a core from it."""
        return self._side_by_side > max(_PLAINLY_PARALLEL, self._seen / 4)

    def look(self, elapsed: float) -> None:
        """Reads every thread's figures, and accounts for the time since the last look."""
        # By thread, how long it has run and how long it has queued since then.
        gains: dict[str, tuple[float, float]] = {}
        busy_throughout = []
        folders = _threads_of(self._process)
        for folder in folders:
            figures = ran_and_queued(folder)
            # R is running or queued, S and D are asleep, and Z has ended.
            state = _read(f"{folder}/stat").rpartition(b") ")[2][:1]
            if figures is None or not state:
                continue
            thread = self._threads.setdefault(folder, _Thread())
            gains[folder] = figures[0] - thread.ran, figures[1] - thread.queued
            if thread.wants_a_core and state == b"R":
                busy_throughout.append(folder)
            is_queued = folder in busy_throughout and not any(gains[folder])
            thread.still_queued = thread.still_queued + elapsed - self._last_look if is_queued else 0.0
            if gains[folder][0] or state in (b"R", b"Z"):
                self._end_pause(thread)
                if state in (b"S", b"D") and not self._waits_for_its_own(folder):
                    thread.waited_before_pause = self._waited
            thread.ran, thread.queued = figures
            thread.wants_a_core = state == b"R"
        for folder in self._threads.keys() - folders:
            # This thread has ended, and its figures are gone.
            thread = self._threads[folder]
            self._end_pause(thread)
            if thread.still_queued:
                gains[folder] = (0.0, thread.still_queued)
                thread.still_queued = 0.0
        leader = max(busy_throughout, key=lambda folder: self._threads[folder].ran, default=None)
        self._count(gains, leader)
        self._last_look = elapsed

    def _waits_for_its_own(self, folder: str) -> bool:
        function = _read(f"{folder}/wchan")
        return any(part in function for part in _WAITS_FOR_ITS_OWN)

    def _end_pause(self, thread: _Thread) -> None:
        """A pause is no shorter on a quiet machine, however long the other threads queued during it."""
        if thread.waited_before_pause is not None:
            self._earliest_end = max(self._earliest_end, self._last_look - thread.waited_before_pause)
        thread.waited_before_pause = None

    def _count(self, gains: dict[str, tuple[float, float]], leader: str | None) -> None:
        """Adds the waiting that held the command up: that of the `leader`, the busiest thread that never slept.

        With no leader, one thread has handed over to another, and the queueing of each held it up.
        """
        if leader is None:
            self._waited += sum(queued for _, queued in gains.values())
            return
        beside = sum(ran for folder, (ran, _) in gains.items() if folder != leader)
        self._side_by_side += beside
        # On one core, the leader queued behind its own command's other threads.
        self._waited += gains[leader][1] - (beside if beside and _has_one_core(leader) else 0.0)

    def total(self, wall: float, processor_time: float, late: float) -> float | None:
        """The seconds that the command waited for other programs, or None if that cannot be told.

        Ask after a last look at the ended command. `late` is how long the launcher took to notice its end.
        """
        seen, own = self._seen, wall - max(self._waited, 0.0) - late
        # It took at least as long as its threads ran in turn, and until its last pause was over.
        least = max(seen - self._side_by_side, self._earliest_end)
        unseen = processor_time - seen
        worst_error = max(self._side_by_side, unseen, least - own)
        if not seen or self.is_plainly_parallel or worst_error > TOLERANCE * own:
            return None
        return max(wall - max(own, least), 0.0)
