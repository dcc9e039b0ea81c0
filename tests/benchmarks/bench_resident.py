"""What the running product costs: memory, processor, start-up, and the time from a click to its hint."""

import contextlib
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from Xlib import X
from Xlib.display import Display
from Xlib.error import XError
from Xlib.ext.xtest import fake_input

from assistant.engine.demo import PRACTICE_APP, prepare_demo
from assistant.home import Home
from tests.assistant.engine.traces import EXPORT, TABLE, Desk
from tests.benchmarks.figure import Figure
from tests.desktop.foretask import Foretask
from tests.desktop.x11 import Desktop, centre

IDLE_SECONDS, BUSY_SECONDS, HINTS = 30, 15, 40


def run(data):
    yield Figure("foretask --help", _help_seconds() * 1000, "ms", "under 200")
    with tempfile.TemporaryDirectory() as folder:
        yield from _on_a_desktop(Home(Path(folder, "desktop")))
        yield from _a_million_events(Home(Path(folder, "soak")))


def _help_seconds():
    def once():
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "assistant", "--help"], stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(7))


def _on_a_desktop(home):
    """The ordinary tray application, recording the practice application with the demo's model."""
    prepare_demo(home)
    with Desktop(compositor=False) as desktop, contextlib.closing(Display(desktop.env["DISPLAY"])) as display:
        desktop.env["FORETASK_HOME"] = str(home.folder)
        desktop.foretask("train").wait()
        starts = []
        for _ in range(5):
            started = time.perf_counter()
            foretask = Foretask(desktop)
            desktop.wait_until(lambda: _has_tray_icon(display, foretask.process.pid))  # noqa: B023
            starts.append(time.perf_counter() - started)
            desktop.end(foretask.process)
        yield Figure("in the tray, median of 5", statistics.median(starts), "s", "under 1")

        foretask = Foretask(desktop)
        time.sleep(4)
        yield Figure("memory of tray and capture (PSS), at rest", memory_of(foretask.process.pid), "MiB", "under 130")
        practice = desktop.foretask("demo", "--app-only")
        names = ("New message", "Attach report", "Reply")
        places = {name: centre(desktop.find(PRACTICE_APP, name, "button")) for name in names}
        desktop.click_at(*places["New message"])
        places |= {name: centre(desktop.find(PRACTICE_APP, name)) for name in ("Use weekly template", "Send", "Text")}
        desktop.click(PRACTICE_APP, "Discard")
        delays = sorted(_click_to_hint(desktop, display, foretask, places) for _ in range(HINTS))
        yield Figure(f"press to card on screen, median of {HINTS}", 1000 * statistics.median(delays), "ms")
        yield Figure("press to card on screen, 95th percentile", 1000 * delays[int(0.95 * HINTS) - 1], "ms", "under 50")
        with _processor_share(foretask.process.pid) as busy:
            _be_busy(display, places)
        yield Figure("processor: mouse at 125 Hz, 2 clicks and 5 keys a second", busy[0], "%", "under 5")
        desktop.end(practice)
        time.sleep(60)  # The last hint times out, and the store's first backup is made.
        with _processor_share(foretask.process.pid) as idle:
            time.sleep(IDLE_SECONDS)
        yield Figure("processor: idle", idle[0], "%", "under 0.1")
        yield Figure("memory of tray and capture (PSS), after use", memory_of(foretask.process.pid), "MiB", "under 130")
        foretask.choose("a")
        desktop.activate("^Foretask$")
        for keys in (*(f"ctrl+{view}" for view in range(1, 7)), "ctrl+w"):
            desktop.key(keys)
            time.sleep(2)
        yield Figure(
            "the same, after opening every view and closing", memory_of(foretask.process.pid), "MiB", "under 150"
        )


def _has_tray_icon(display, pid):
    def holds(window, depth):
        owner = window.get_full_property(display.intern_atom("_NET_WM_PID"), X.AnyPropertyType)
        if owner and owner.value[0] == pid:
            return depth > 2
        return any(holds(child, depth + 1) for child in window.query_tree().children)

    with contextlib.suppress(Exception):  # Windows come and go during the walk.
        return holds(display.screen().root, 0)


def _shows_card(display):
    with contextlib.suppress(XError):  # Windows come and go during the walk.
        front = display.screen().root.query_tree().children[-4:]
        cards = (window for window in front if window.get_wm_name() == "Foretask hint")
        return any(card.get_attributes().map_state == X.IsViewable for card in cards)


def _click_to_hint(desktop, display, foretask, places):
    """From the press until the card's window is mapped, wherever it is put."""
    desktop.click_at(*places["New message"])
    desktop.xdotool("mousemove", *places["Use weekly template"], "sleep", 0.2)
    started = time.perf_counter()
    fake_input(display, X.ButtonPress, 1)
    while not _shows_card(display):
        if time.perf_counter() - started > 5:
            raise TimeoutError("No hint came")
        time.sleep(0.001)
    delay = time.perf_counter() - started
    fake_input(display, X.ButtonRelease, 1)
    display.sync()
    for name in ("Attach report", "Send"):
        desktop.click_at(*places[name])
    foretask.wait_until_quiet()
    return delay


def _be_busy(display, places):
    """Glide between controls and click each on arrival, typing all the while."""
    stops = [places[name] for name in ("New message", "Text", "Reply", "Text")]
    started = time.perf_counter()
    for tick in range(125 * BUSY_SECONDS):
        leg, along = divmod(tick, 62)
        (x0, y0), (x1, y1) = stops[leg % 4], stops[(leg + 1) % 4]
        share = max(0, along - 10) / 52
        fake_input(display, X.MotionNotify, x=round(x0 + (x1 - x0) * share), y=round(y0 + (y1 - y0) * share))
        if along in (0, 10):
            fake_input(display, X.ButtonRelease if along else X.ButtonPress, 1)
        if tick % 25 in (0, 5):
            fake_input(display, X.KeyRelease if tick % 25 else X.KeyPress, display.keysym_to_keycode(ord("a")))
        display.flush()
        time.sleep(max(0, started + (tick + 1) / 125 - time.perf_counter()))
    fake_input(display, X.ButtonRelease, 1)
    display.sync()


def _family(pid):
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True).stdout.split()
    return [Path("/proc", str(each)) for each in (pid, *children)]


def memory_of(pid):
    """PSS in MiB, as it would be without this process, which shares libraries with them and so lowers it."""
    shares, residents = Counter(), Counter()
    for each in _family(pid):
        own_shares, own_residents = _pages(each)
        shares += own_shares
        residents |= own_residents
    ours = _pages(Path("/proc/self"))[0]
    files = (min(share + ours[name], max(share, residents[name])) for name, share in shares.items() if name)
    return (shares[""] + sum(files)) / 1024


def _pages(process):
    """Proportional and resident KiB by mapped file; private memory is under the empty name."""
    sizes, name = {"Pss:": Counter(), "Rss:": Counter()}, ""
    for key, *rest in map(str.split, (process / "smaps").read_text().splitlines()):
        if not key.endswith(":"):
            name = rest[-1] if rest[-1].startswith("/") else ""
        elif key in sizes:
            sizes[key][name] += int(rest[0])
    return sizes["Pss:"], sizes["Rss:"]


@contextlib.contextmanager
def _processor_share(pid):
    """Yields a list that gets the percentage of one core that the process and its children used."""

    def nanoseconds():
        return sum(int(path.read_text().split()[0]) for each in _family(pid) for path in each.glob("task/*/schedstat"))

    share, used, started = [], nanoseconds(), time.perf_counter_ns()
    yield share
    share.append(100 * (nanoseconds() - used) / (time.perf_counter_ns() - started))


def _a_million_events(home):
    """Simulated actions through the real engine and store, with hints coming and going."""
    desk = Desk(home)
    desk.assistant.update_settings(consented=True, apps=("Writer",), keep_days=0)
    desk.teach("Export", *[EXPORT] * 3)
    desk.teach("Table", *[TABLE] * 3)
    chance, marks, started = random.Random(0), [], time.perf_counter()
    for count in (100_000, 900_000):
        for _ in range(count // 100):
            rows = [f"Writer: row List > Record {chance.randrange(100_000)}" for _ in range(15)]
            desk.do(*EXPORT, *rows, *(f"Writer: button Tool {chance.randrange(500)}" for _ in range(80)))
        desk.assistant.flush()
        marks.append(_pages(Path("/proc/self"))[1].total() / 1024)
    yield Figure("engine and store, per event", time.perf_counter() - started, "µs")
    desk.assistant.close()
    yield Figure("memory growth from event 100,000 to 1,000,000", marks[1] - marks[0], "MiB", "flat")
