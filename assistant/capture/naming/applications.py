"""What programs are called in everyday speech, and which need special care."""

import contextlib
import functools
import re
import sys
from enum import Enum, auto

import platformdirs

_PACKAGING = re.compile(r"(\.exe|\.app|[-.]bin|-stable|-esr|-browser)+$", re.IGNORECASE)
# Mozilla's programs may add their release channel or profile to the window class.
_CHANNEL = re.compile(r"-default(-release|-esr)?$", re.IGNORECASE)
_GNOME_PROGRAM = re.compile(r"gnome-([a-z-]+)", re.IGNORECASE)
_REVERSED_DOMAIN = re.compile(r"^(org|com|io|net|dev|app)\.(?:[\w-]+\.)+(?=[\w-]+$)")
_OFFICE_MODULE = re.compile(r"(?:libreoffice[- ]?|s|lo)(writer|calc|impress|draw|math|base)", re.IGNORECASE)
_OFFICE_MODULES = frozenset({"writer", "calc", "impress", "draw", "math", "base"})
_ALIASES = {
    "soffice": "LibreOffice",
    "libreoffice": "LibreOffice",
    "libreofficestartcenter": "LibreOffice",
    "googlechrome": "Chrome",
    "microsoftedge": "Edge",
    "msedge": "Edge",
    "mozillafirefox": "Firefox",
    "firefoxfirefox": "Firefox",  # Ubuntu's snap.
    "bravebrowser": "Brave",
    "winword": "Word",
    "microsoftword": "Word",
    "microsoftexcel": "Excel",
    "powerpnt": "PowerPoint",
    "microsoftpowerpoint": "PowerPoint",
    "microsoftoutlook": "Outlook",
    "olk": "Outlook",
    "msteams": "Teams",
    "microsoftteams": "Teams",
}
_CHROMIUM_FAMILY = re.compile(
    r"(?<![a-z])(chromium|chrome|microsoft.edge|brave)(?![a-z])|^(edge|comet)$", re.IGNORECASE
)
_FIREFOX_FAMILY = re.compile(r"firefox|^(librewolf|waterfox|floorp|zen|falkon)$", re.IGNORECASE)
_BROWSERS_WITH_BARE_TITLES = re.compile(r"(?<![a-z])safari(?![a-z])|^arc$", re.IGNORECASE)
_OTHER_BROWSERS = re.compile(
    r"(?<![a-z])(vivaldi|opera)(?![a-z])|^(epiphany|qutebrowser|dia|orion|duckduckgo|yandex|whale)$", re.IGNORECASE
)
_SECRET_KEEPERS = re.compile(
    r"keepass|1password|bitwarden|lastpass|dashlane|enpass|nordpass|protonpass|roboform|keeweb|keeperpassword|password"
    r"|seahorse|kwallet|keychain|keyring|pinentry|askpass|polkit|gcrprompter|authenticator|credentialui|securityagent"
    r"|^(secrets|qtpass|keeper|authy|tor|torbrowser)$"
)


class PrivateMark(Enum):
    """How a browser's title tells a private window from an ordinary one."""

    AFTER_NAME_OR_PROFILE = auto()
    """An ordinary title ends with the browser's name and perhaps a profile's; a private one adds words in brackets."""
    AFTER_NAME = auto()
    """An ordinary title ends with the browser's name alone."""
    WORDS = auto()
    """An ordinary title is the page's; a private one adds words that must be known in the person's language."""
    UNKNOWN = auto()
    """Any window may be private, so none is recorded."""


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


@functools.lru_cache(256)
def everyday_name(program: str) -> str:
    """Turn a window class, an executable or what a person typed into one name: "libreoffice-writer" is "Writer"."""
    name = name_with_channel(_CHANNEL.sub("", program.strip()))
    return words[1].replace("-", " ").title() if (words := _GNOME_PROGRAM.fullmatch(name)) else name


def name_with_channel(program: str) -> str:
    """The application's name in the actions of format 1, where it is such as "Thunderbird-default"."""
    name = _REVERSED_DOMAIN.sub("", _PACKAGING.sub("", program.strip()))
    if module := _OFFICE_MODULE.fullmatch(name):
        return module[1].capitalize()
    return _ALIASES.get(_key(name)) or (name.capitalize() if name.islower() or name.isupper() else name)


def is_named_by(app: str, chosen: str) -> bool:
    wanted = _key(everyday_name(chosen))
    return _key(app) == wanted or (wanted == "libreoffice" and _key(app) in _OFFICE_MODULES)


def is_browser(app: str) -> bool:
    return private_mark(app) is not None


@functools.lru_cache(256)
def private_mark(app: str) -> PrivateMark | None:
    """None for what is no browser. A beta, a nightly build or a repackaging counts as the browser itself."""
    name = everyday_name(app)
    if _CHROMIUM_FAMILY.search(name):
        return PrivateMark.AFTER_NAME_OR_PROFILE
    if _FIREFOX_FAMILY.search(name):
        return PrivateMark.WORDS if sys.platform == "darwin" else PrivateMark.AFTER_NAME
    if _BROWSERS_WITH_BARE_TITLES.search(name):
        return PrivateMark.WORDS
    # On Linux, Dia is a program for drawing diagrams.
    is_listed = _OTHER_BROWSERS.search(name) and (name, sys.platform) != ("Dia", "linux")
    return PrivateMark.UNKNOWN if is_listed or _key(name) in _installed_browsers() else None


def why_not_recorded(app: str) -> str:
    """Empty for an application that is recorded once it is chosen."""
    if is_never_recorded(app):
        return f"{app} is never recorded: password managers, private browsers and Foretask are left out."
    if private_mark(app) is PrivateMark.UNKNOWN:
        return f"{app} is not recorded: its private windows cannot be told from the others. Use Firefox or Chrome."
    return ""


@functools.cache
def _installed_browsers() -> frozenset[str]:
    """The programs whose desktop entries call them web browsers. Only Linux has such entries."""
    folders = (folder / "applications" for folder in platformdirs.PlatformDirs().iter_data_paths())
    names = set()
    for entry in (entry for folder in folders for entry in folder.glob("*.desktop") if entry.is_file()):
        with contextlib.suppress(OSError):
            text = entry.read_text(encoding="utf-8", errors="replace")
            if re.search(r"^Categories=.*\bWebBrowser\b", text, re.MULTILINE):
                names |= {entry.stem, *re.findall(r"^StartupWMClass=(.+)", text, re.MULTILINE)}
    return frozenset(_key(everyday_name(name)) for name in names)


def is_never_recorded(app: str) -> bool:
    """Password managers and prompts, browsers that are always private, and Foretask itself."""
    key = _key(everyday_name(app))
    return key == "foretask" or bool(_SECRET_KEEPERS.search(key))
