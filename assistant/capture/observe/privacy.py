"""The privacy filter: which windows and pages may be looked at. What it does not allow leaves no trace."""

import re
from collections.abc import Collection, Hashable
from typing import Protocol, runtime_checkable
from urllib.parse import urlsplit

from assistant.capture.backend import Ancestors, Kind, Window
from assistant.capture.events import Policy
from assistant.capture.naming import applications, wording
from assistant.capture.naming.applications import PrivateMark
from assistant.capture.observe.echoes import Echoes
from assistant.capture.observe.language import desktop_language

EVERY_SITE = "*"
LOCAL_FILES = "local files"

# The browser's name as the last part of a title, in the forms that its translations give.
_NAME = (
    r"(?:^|\s[-–—]+\s|:\s)„?(?:(?:Google|Microsoft|Mozilla|Ablaze)\W+)?"
    r"(?:Chrom(?:e|ium)|क्रोमियम|Edge|Brave|Comet|Firefox|Nightly|LibreWolf|Waterfox|Floorp|Zen(?: Browser)?|Falkon)"
    r"(?: (?:Beta|Dev|Canary|Nightly|Developer Edition|for Testing))?“?"
)
_ENDS_WITH_NAME = re.compile(rf"{_NAME}\s*$")
_ENDS_WITH_PROFILE = re.compile(rf"{_NAME}\s[-–—]\s[^-–—]*[^-–—)）]$")
_NAME_AND_MARK = re.compile(rf"{_NAME}.*[)）]\s*$")
_PARTS = re.compile(r"\s[-–—]\s|[,，、(（]")
_PASSWORD_SITES = (
    "1password.com",
    "1password.eu",
    "bitwarden.com",
    "bitwarden.eu",
    "dashlane.com",
    "keepersecurity.com",
    "lastpass.com",
    "nordpass.com",
    "pass.proton.me",
    "passwords.google.com",
)
# "shop.test says" and "https://shop.test wants to", in any language if the host has a dot or a port.
_SPEAKER = re.compile(r"(?:[a-z\d-]+\.)+[a-z\d-]+|[a-z\d-]+(?=:\d)|\S+(?= says$)", re.IGNORECASE | re.ASCII)
_HOST = re.compile(r"[a-z\d_.:-]+", re.ASCII)
_FILE_SPEAKS = "This page says"
_REMEMBERED_WINDOWS = 256


def site_of(address: str) -> str | None:
    """The site of a web page or file; None for a program's own pages, such as a browser's settings."""
    try:
        parts = urlsplit(address.removeprefix("blob:").removeprefix("view-source:"))
        host = parts.hostname or ""
    except ValueError:
        return None
    if parts.scheme == "file":
        return LOCAL_FILES
    return _plain_host(host) if parts.scheme in ("http", "https") and host else None


def bare_address(address: str) -> str:
    """A web page's address without what may hold a name, a search or a token: the user, query and fragment."""
    if site_of(address) is None or not address.startswith(("http://", "https://")):
        return ""
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.partition(';')[0]}"


def site_named(text: str) -> str:
    """The site that a person means by "Example.org", "*.example.org" or a whole address."""
    text = text.strip().casefold().removeprefix("*.")
    if text in (EVERY_SITE, LOCAL_FILES):
        return text
    return site_of(text if "://" in text else f"http://{text}") or text


def is_site(owner: str) -> bool:
    """Whether an action's `app` is a site. A site is spelled as its host; an application's name has a capital."""
    return owner == LOCAL_FILES or bool(_HOST.fullmatch(owner))


def keeps_passwords(site: str) -> bool:
    return _is_within(site, _PASSWORD_SITES)


def is_in_site(ancestors: Ancestors) -> bool:
    return any(node.kind is Kind.PAGE and site_of(node.address) for node in ancestors)


def is_private_window(app: str, title: str) -> bool:
    """Whether a window's title marks it as private. A dialog's title says nothing either way."""
    return is_ordinary_window(app, title) is False


def is_ordinary_window(app: str, title: str) -> bool | None:
    """Whether the title shows that the window is not private; None if it shows neither."""
    mark = applications.private_mark(app)
    if mark is None:
        return True
    if mark is PrivateMark.UNKNOWN or "InPrivate" in title:
        return False
    if not title:
        return None
    says_private = wording.says_private(_PARTS.split(title)[-1])
    if mark is PrivateMark.WORDS:
        profile, dash, _ = title.partition(" — ")  # Safari's title begins with the profile, or else may with the mark.
        says_private |= bool(dash) and wording.says_private(profile)
        return wording.is_known_language(desktop_language()) and not says_private
    if _ENDS_WITH_NAME.search(title):
        return True
    if mark is PrivateMark.AFTER_NAME_OR_PROFILE and _ENDS_WITH_PROFILE.search(title):
        return True
    is_marked = _NAME_AND_MARK.search(title) if mark is PrivateMark.AFTER_NAME_OR_PROFILE else app in title
    return False if is_marked or says_private else None


def site_speaking_in(ancestors: Ancestors) -> str | None:
    """The site for which a browser's own dialog speaks, as it does for a page's alert, prompt or request."""
    for title in (node.name for node in ancestors if node.kind is Kind.DIALOG):
        if speaker := _SPEAKER.search(title):
            return LOCAL_FILES if title == _FILE_SPEAKS else site_named(speaker[0])
    return None


def holds_secret(focus: Ancestors) -> bool:
    """A password field, also one whose "show password" is on."""
    return any(
        node.kind is Kind.PASSWORD or (node.kind is Kind.FIELD and wording.asks_for_secret(node.name)) for node in focus
    )


def _plain_host(host: str) -> str:
    host = host.rstrip(".").removeprefix("www.")
    try:
        return host.encode("idna").decode()
    except UnicodeError:
        return host


def _is_within(site: str, domains: Collection[str]) -> bool:
    return any(site == domain or site.endswith(f".{domain}") for domain in domains)


class PrivateWindows:
    """Remembers which windows are private, since a title does not always tell. Threads may share it.

    Chromium may name a window after its dialog or find bar, without the mark, until the page's title next changes.
    """

    def __init__(self) -> None:
        self.has_address_bar: dict[tuple[Hashable, int], bool] = {}
        """Of windows that show a site although their program is not known as a browser."""
        self._is_ordinary: dict[tuple[Hashable, int], bool] = {}

    def include(self, window: Window, app: str, title: str) -> bool:
        """A window counts as private until a title has shown that it is not."""
        if not applications.is_browser(app):
            return False
        key = (window.main, window.process)
        was_ordinary, is_ordinary = self._is_ordinary.get(key), is_ordinary_window(app, title)
        if is_ordinary is None:
            return not was_ordinary
        if not window.is_transient and is_ordinary != was_ordinary:
            self._is_ordinary = dict(list(self._is_ordinary.items())[-_REMEMBERED_WINDOWS:]) | {key: is_ordinary}
        return not is_ordinary


class Consent:
    def __init__(
        self,
        policy: Policy,
        own_processes: Collection[int] = (),
        private_windows: PrivateWindows | None = None,
        echoes: Echoes | None = None,
    ) -> None:
        self.policy = policy
        self.private_windows = private_windows or PrivateWindows()
        self.echoes = echoes or Echoes()
        self._own_processes = own_processes
        self._sites = {site_named(site) for site in policy.sites}

    def is_own(self, window: Window) -> bool:
        return window.process in self._own_processes or applications.is_named_by(window.program, "Foretask")

    def app_of(self, window: Window) -> str | None:
        """The window's application, if it was chosen."""
        app = applications.everyday_name(window.program)
        if not app or self.is_own(window) or applications.is_never_recorded(app):
            return None
        return app if any(applications.is_named_by(app, chosen) for chosen in self.policy.apps) else None

    def allows_site(self, site: str) -> bool:
        return not keeps_passwords(site) and (EVERY_SITE in self._sites or _is_within(site, self._sites))

    def owner_of(self, app: str, ancestors: Ancestors) -> str | None:
        """Whose control this is: the application's or, in a page, the site's. None if that site was not chosen."""
        addresses = [node.address for node in ancestors if node.kind is Kind.PAGE]
        if not addresses:
            speaker = site_speaking_in(ancestors) if applications.is_browser(app) else None
            return app if speaker is None or self.allows_site(speaker) else None
        sites = [site_of(address) for address in addresses]
        if not applications.is_browser(app) and sites[0] in (None, LOCAL_FILES):
            sites[0] = None  # The program draws its own window with a web engine.
        elif sites[0] is None or addresses[-1].partition(":")[0].endswith("-extension"):
            return None  # A browser's own pages and its extensions hold history and passwords.
        if not all(self.allows_site(site) for site in sites if site):
            return None
        return sites[0] or app


@runtime_checkable
class Restrictable(Protocol):
    """A back end that can keep what was not chosen from reaching Foretask at all."""

    def restrict(self, consent: Consent) -> None:
        """Called before `listen`, and whenever the policy changes."""
