import subprocess
import sys

HEAVY = {"PySide6", "numpy", "sqlalchemy", "pydantic", "typer"}
_FAILING = """
from assistant.capture.process import child
def open_backend():
    raise KeyError("Tax" + " return")
child.open_backend = open_backend
child.main([])
"""


def test_the_child_imports_nothing_heavy():
    script = "import sys, assistant.__main__, assistant.capture.process.child; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "assistant.capture.observe.observer" in modules
    assert HEAVY.isdisjoint(modules)


def test_a_failure_is_told_without_its_message():
    done = subprocess.run([sys.executable, "-c", _FAILING], input=b"", capture_output=True)
    assert b"KeyError" in done.stdout
    assert b"Tax return" not in done.stdout + done.stderr
