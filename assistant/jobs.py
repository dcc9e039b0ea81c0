"""Slow work, kept away from the thread that a person waits on: on another thread, or as a job in another process.

A job is for work that needs SciPy, scikit-learn or matplotlib, which the tray must never load, or much memory.
"""

import copyreg
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import IO, Any, Generic, TypeVar

from assistant.errors import EXPECTED_ERRORS, FAULT, UserError, explain
from assistant.logs import where_raised
from assistant.processes import child_command
from db.store import Store

Result = TypeVar("Result")
Post = Callable[[Callable[[], object]], None]
"""Runs a function later on the thread that owns the engine. It may be called from any thread."""
Progress = Callable[[float, str], None]
"""Hears the fraction of the work that is done, and what is being done now."""

_STOPPED = "It stopped unexpectedly. What was saved until then is kept."
_LOW_PRIORITY = "low"
_log = logging.getLogger(__name__)

# A store travels to a job as its path.
copyreg.pickle(Store, lambda store: (Store.open, (store.path, False)))


def start_thread(
    work: Callable[[], Result],
    post: Post,
    done: Callable[[Result], object],
    failed: Callable[[str], object],
    must_finish: bool = False,
) -> None:
    """Run `work` on a new thread, then post exactly one of `done` and `failed`, whatever goes wrong.

    With `must_finish`, quitting waits for the work.
    """

    def run() -> None:
        try:
            result = work()
        except Exception as error:
            problem = explain(error)
            post(lambda: failed(problem))
        else:
            post(lambda: done(result))

    threading.Thread(target=run, name="background", daemon=not must_finish).start()


class Job(Generic[Result]):
    """A call made in a process of its own. `work` is a `partial` of a module's function, and gives its result back.

    Both are pickled through private pipes. The function imports heavy libraries in its body, and may call
    `report_progress`.
    """

    def __init__(
        self, work: Callable[[], Result], progress: Progress = lambda *_: None, low_priority: bool = True
    ) -> None:
        self.work, self._progress, self._low_priority = work, progress, low_priority
        self._process: subprocess.Popen[bytes] | None = None
        self._is_cancelled = False
        self._starting = threading.Lock()

    def run(self) -> Result:
        """Wait for the result, calling `progress` on this thread meanwhile. Any failure is a UserError."""
        request = pickle.dumps(self.work)
        with self._starting:
            if self._is_cancelled:
                raise UserError(_STOPPED)
            command = child_command("job", *[_LOW_PRIORITY] * self._low_priority)
            flags = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0) * self._low_priority
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=flags)
            self._process = process
        assert process.stdin and process.stdout
        with suppress(OSError, EOFError, pickle.UnpicklingError), process:
            process.stdin.write(request)
            process.stdin.close()
            while (message := pickle.load(process.stdout))[0] == "progress":
                self._progress(*message[1])
            kind, content = message
            if kind == "result":
                result: Result = content
                return result
            if kind == "fault":
                _log.warning("A job failed\n%s", content)
            raise UserError(content if kind == "problem" else FAULT)
        raise UserError(_STOPPED)

    def cancel(self) -> None:
        """From any thread. Returns once the process is gone, so that it cannot write anything afterwards."""
        with self._starting:
            self._is_cancelled = True
        if self._process:
            self._process.kill()
            self._process.wait()


def report_progress(fraction: float, text: str) -> None:
    """For a job's function. If whoever asked has gone, this fails and so ends the job."""
    _send("progress", (fraction, text))


def main(arguments: list[str]) -> None:
    """The job's process."""
    if _LOW_PRIORITY in arguments and sys.platform != "win32":
        # The person goes on working meanwhile, and capture must answer within a click.
        os.nice(10)
    _answers()
    with suppress(OSError):
        try:
            _send("result", pickle.load(sys.stdin.buffer)())
        except EXPECTED_ERRORS as error:
            _send("problem", explain(error))
        except Exception as error:
            _send("fault", where_raised(error))


def _send(kind: str, content: Any) -> None:
    _answers().write(pickle.dumps((kind, content)))
    _answers().flush()


@cache
def _answers() -> IO[bytes]:
    """Standard output, kept from anything that prints and from the programs that the job starts."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return answers
