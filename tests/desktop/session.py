"""What every private desktop has: a home, a session bus, an accessibility bus and the processes started on it."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from jeepney import DBusAddress, Properties, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection

from tests.desktop.tree import Tree

PATIENCE = float(os.environ.get("DESKTOP_PATIENCE", 60))
ACCESSIBILITY_STATUS = DBusAddress("/org/a11y/bus", "org.a11y.Bus", "org.a11y.Status")
_INHERITED = ("PATH", "FORETASK_HOME", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_SEARCH_PATH = os.pathsep.join([os.environ["PATH"], "/usr/libexec", "/usr/lib/at-spi2-core", "/usr/lib"])
# No service folders, so that no portal or settings daemon is started behind the test's back.
_BUS_CONFIGURATION = """<busconfig><type>session</type><listen>{address}</listen><auth>EXTERNAL</auth>
<policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>
</policy></busconfig>"""


def wait_until(condition, what="", timeout=PATIENCE):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout} s for {what or condition}")
        time.sleep(0.05)
    return value


class Session:
    """A context manager. Any number run side by side, and each ends only the process groups that it started."""

    wait_until = staticmethod(wait_until)

    def __init__(self, accessibility=True):
        self._accessibility = accessibility

    def __enter__(self):
        with contextlib.ExitStack() as self.cleanup:
            self.folder = Path(tempfile.mkdtemp(prefix="desktop."))
            self.cleanup.callback(shutil.rmtree, self.folder, ignore_errors=True)
            self.home = self.folder / "home"
            for name in ("home", "run", "tmp"):
                (self.folder / name).mkdir(mode=0o700)
            address = f"unix:path={self.folder}/run/bus"
            self.env = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
                "HOME": str(self.home),
                "XDG_RUNTIME_DIR": str(self.folder / "run"),
                "TMPDIR": str(self.folder / "tmp"),
                "DBUS_SESSION_BUS_ADDRESS": address,
                "DBUS_SYSTEM_BUS_ADDRESS": address,
                "GSETTINGS_BACKEND": "memory",
                "GSK_RENDERER": "cairo",  # Without a graphics card, GTK 4's own choice takes both cores.
                "SAL_USE_VCLPLUGIN": "gtk3",
                "LC_ALL": "C.UTF-8",
            }
            self._start_display()
            self._start_session_bus(address)
            self.start_accessibility()
            self.cleanup = self.cleanup.pop_all()
        return self

    def __exit__(self, *_):
        self.cleanup.close()

    def launch(self, *command, env=None, **options):
        """Start a program on this desktop. Unless redirected, its output can be read with `log`."""
        program = shutil.which(command[0], path=_SEARCH_PATH)
        if program is None:
            raise FileNotFoundError(f"{command[0]} is not installed")
        with tempfile.NamedTemporaryFile(dir=self.folder, suffix=".log", delete=False) as log:
            options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "cwd": self.home} | options
            arguments = [program, *map(str, command[1:])]
            process = subprocess.Popen(arguments, env=self.env | (env or {}), start_new_session=True, **options)
        process.log = lambda: Path(log.name).read_text(errors="replace")
        self.cleanup.callback(self.end, process)
        return process

    def foretask(self, *arguments, **options):
        return self.launch(sys.executable, "-P", "-m", "assistant", *arguments, **options)

    def end(self, process):
        """End a launched program and its children, also when they are frozen."""
        if getattr(process, "ended", False):
            return
        process.ended = True
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
            os.killpg(process.pid, signal.SIGCONT)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(2)
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def run(self, *command):
        """The output of a short command."""
        arguments = list(map(str, command))
        done = subprocess.run(arguments, env=self.env, stdout=subprocess.PIPE, text=True, timeout=PATIENCE, check=True)
        return done.stdout

    def start_accessibility(self):
        self._launcher = self.launch("at-spi-bus-launcher", "--launch-immediately")
        wait_until(lambda: _is_owned(self.bus, "org.a11y.Bus"), "the accessibility bus")
        request = new_method_call(ACCESSIBILITY_STATUS.with_interface("org.a11y.Bus"), "GetAddress")
        (self.accessibility_bus,) = self.bus.send_and_get_reply(request).body
        connection = self.cleanup.enter_context(open_dbus_connection(self.accessibility_bus))
        self._registry = self.launch("at-spi2-registryd")
        wait_until(lambda: _is_owned(connection, "org.a11y.atspi.Registry"), "the accessibility registry")
        self.bus.send_and_get_reply(Properties(ACCESSIBILITY_STATUS).set("IsEnabled", "b", self._accessibility))
        self.tree = Tree(connection)

    def stop_accessibility(self):
        self.end(self._registry)
        self.end(self._launcher)

    def shows(self, app, name, role=None):
        """The place of a showing control, or None.

        `app` is the name on the accessibility bus or an everyday one ("Writer"); `role` is part of an AT-SPI role's
        name ("button", "menu item", "link").
        """
        return self.tree.place(app, name, role)

    def find(self, app, name, role=None):
        """Wait for a control to show, and return its place."""
        return wait_until(lambda: self.shows(app, name, role), f"{name!r} in {app}")

    def _start_session_bus(self, address):
        configuration = self.folder / "bus.conf"
        configuration.write_text(_BUS_CONFIGURATION.format(address=address))
        daemon = self.launch("dbus-daemon", "--nofork", "--print-address", f"--config-file={configuration}")
        wait_until(lambda: "unix:" in daemon.log(), "the session bus")
        self.bus = self.cleanup.enter_context(open_dbus_connection(address))


def _is_owned(connection, name):
    return connection.send_and_get_reply(message_bus.NameHasOwner(name)).body[0]
