"""Choosing the applications and sites that may be recorded."""

import re
from collections.abc import Callable, Iterable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSizePolicy, QWidget

from assistant.capture.naming.applications import everyday_name, is_browser
from assistant.capture.observe.privacy import EVERY_SITE, LOCAL_FILES, site_named
from assistant.engine.assistant import Assistant
from assistant.ui.widgets import button, check_box, column, holding, label, line_edit, row
from assistant.ui.widgets.watcher import RunningApps

_HOST = re.compile(r"(?=.{1,200}$)[\w-]+(\.[\w-]+)*")
_COLUMNS = 3


class _TickList(QWidget):
    """Names in columns. One that has been listed stays, so that nothing moves under the pointer."""

    changed = Signal()

    def __init__(self, spelling: Callable[[str], str]) -> None:
        super().__init__()
        self._spelling = spelling
        self.boxes: dict[str, QCheckBox] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 2, 0, 2)
        self._grid.setVerticalSpacing(10)
        for index in range(_COLUMNS):
            self._grid.setColumnStretch(index, 1)
        self.hide()

    def ticked(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.boxes.items() if box.isChecked())

    def offer(self, name: str) -> QCheckBox:
        for known, box in self.boxes.items():
            if self._spelling(known).casefold() == self._spelling(name).casefold():
                return box
        box = check_box("Every site" if name == EVERY_SITE else name)
        box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        box.clicked.connect(self.changed)
        self._grid.addWidget(box, *divmod(len(self.boxes), _COLUMNS))
        self.boxes[name] = box
        self.show()
        return box

    def tick_only(self, names: Iterable[str]) -> None:
        wanted = [self.offer(name) for name in names]
        for box in self.boxes.values():
            box.setChecked(box in wanted)


class SourcesPicker(QWidget):
    """Lists what is chosen and what is running. It saves nothing: read `apps` and `sites`."""

    changed = Signal()
    running_changed = Signal()

    def __init__(self, assistant: Assistant) -> None:
        super().__init__()
        self._apps, self._sites = _TickList(everyday_name), _TickList(site_named)
        self._address = line_edit("Site to add", placeholder="example.org")
        self._advice = label(role="danger")
        self._advice.hide()
        typing = row(self._address, button("Add site", self.add_typed_site))
        about_sites = label("In a browser that you ticked, only pages on these sites are recorded.", "caption")
        self.site_part = holding(column(8, label("Sites", "strong"), self._sites, typing, self._advice, about_sites))
        about_apps = label("Open an application and it appears here. Password managers are never recorded.", "caption")
        self.setLayout(column(label("Applications", "strong"), self._apps, about_apps, self.site_part))
        self._address.returnPressed.connect(self.add_typed_site)
        for ticks in (self._apps, self._sites):
            ticks.changed.connect(self.changed)
        self.changed.connect(self._advise)
        self.choose(assistant.settings.apps, assistant.settings.sites)
        self.running = RunningApps(self, assistant, self._list_running)

    @property
    def apps(self) -> tuple[str, ...]:
        return self._apps.ticked()

    @property
    def sites(self) -> tuple[str, ...]:
        return self._sites.ticked()

    @property
    def has_browser(self) -> bool:
        return any(map(is_browser, self.apps))

    def choose(self, apps: Iterable[str], sites: Iterable[str]) -> None:
        self._apps.tick_only(apps)
        self._sites.tick_only(sites)
        self._advise()

    def add_typed_site(self) -> bool:
        """False if what was typed is no site."""
        text = self._address.text()
        if not text.strip():
            return True
        site = site_named(text)
        if not (_HOST.fullmatch(site) or site in (EVERY_SITE, LOCAL_FILES)):
            self._say("That is not a site. Type a name such as example.org, or paste a page’s address.")
            return False
        self._sites.offer(site).setChecked(True)
        self._address.clear()
        self.changed.emit()
        return True

    def _list_running(self) -> None:
        for name in sorted({app.name for app in self.running.apps}, key=str.casefold):
            self._apps.offer(name)
        self.running_changed.emit()

    def _advise(self) -> None:
        lacks_browser = self.sites and not self.has_browser
        self._say("Open your browser and tick it too: without it, no site is recorded." if lacks_browser else "")

    def _say(self, text: str) -> None:
        self._advice.setText(text)
        self._advice.setVisible(bool(text))
