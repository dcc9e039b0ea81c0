"""Runs training in a process of its own, so that the tray stays small and responsive."""

import json
import subprocess
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class TrainingStatus:
    running: bool = False
    fraction: float = 0.0
    text: str = ""
    problem: str = ""
    """Why the last training failed."""


class TrainingJob:
    """`report` is called on another thread; its last status is not `running`."""

    def __init__(self, command: Sequence[str], report: Callable[["TrainingJob", TrainingStatus], None]) -> None:
        self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
        self._report = report
        threading.Thread(target=self._follow, name="training", daemon=True).start()

    def cancel(self) -> None:
        """Return once the process is gone, so that it cannot write a model afterwards."""
        self._process.kill()
        self._process.wait()

    def _follow(self) -> None:
        problem = "Training stopped before it finished. The previous model is still in use."
        with self._process as process:
            for line in process.stdout or ():
                message = json.loads(line) if line.endswith("}\n") else {}
                if "fraction" in message:
                    self._report(self, TrainingStatus(True, message["fraction"], message["text"]))
                problem = message.get("problem", problem)
        self._report(self, TrainingStatus(problem=problem if process.returncode else ""))
