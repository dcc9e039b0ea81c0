"""The helper in the compositor: what each desktop's has in common."""

from collections.abc import Callable, Collection
from importlib import resources
from pathlib import Path
from typing import Protocol


class Link(Protocol):
    """An open line to a helper, which watches input only while there is one."""

    def choose(self, programs: Collection[str]) -> None:
        """The programs that it may report on, as it named them."""

    def close(self) -> None: ...


class Helper(Protocol):
    """The methods that change something raise UserError with the remedy."""

    desktop: str
    """Its name for people."""
    hears_keys: bool

    def files(self) -> dict[Path, str]:
        """What is installed where."""

    def switch_on(self) -> None: ...

    def switch_off(self) -> None: ...

    def is_running(self) -> bool: ...

    def how_to_start(self) -> str:
        """What is left to do when it is installed but not running."""

    def connect(self, hear: Callable[[str], None], lost: Callable[[], None]) -> Link:
        """Both are called from a thread of the link's own: `hear` with each message, in order."""


def source(name: str) -> str:
    return (resources.files(__package__) / "helpers" / name).read_text(encoding="utf-8")
