"""What programs are called in everyday speech, and which need special care."""

import functools
import re

_PACKAGING = re.compile(r"(\.exe|\.app|[-.]bin|-stable|-esr|-browser)+$", re.IGNORECASE)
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
}
_BROWSERS = frozenset(
    {"chromium", "chrome", "edge", "firefox", "brave", "vivaldi", "opera", "safari", "epiphany", "falkon"}
    | {"librewolf", "waterfox", "zen", "arc", "qutebrowser"}
)
_BROWSER_EDITION = re.compile(
    r"firefox|(?<![a-z])(chromium|chrome|microsoft.edge|brave|vivaldi|opera|safari)(?![a-z])", re.IGNORECASE
)
_SECRET_KEEPERS = re.compile(
    r"keepass|1password|bitwarden|lastpass|dashlane|enpass|nordpass|protonpass|roboform|keeweb|keeperpassword|password"
    r"|seahorse|kwallet|keychain|keyring|pinentry|askpass|polkit|gcrprompter|authenticator|credentialui|securityagent"
    r"|^(secrets|qtpass|keeper|authy|tor|torbrowser)$"
)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


@functools.lru_cache(256)
def everyday_name(program: str) -> str:
    """Turn a window class, an executable or what a person typed into one name: "libreoffice-writer" is "Writer"."""
    name = _REVERSED_DOMAIN.sub("", _PACKAGING.sub("", program.strip()))
    if module := _OFFICE_MODULE.fullmatch(name):
        return module[1].capitalize()
    return _ALIASES.get(_key(name)) or (name.capitalize() if name.islower() or name.isupper() else name)


def is_named_by(app: str, chosen: str) -> bool:
    wanted = _key(everyday_name(chosen))
    return _key(app) == wanted or (wanted == "libreoffice" and _key(app) in _OFFICE_MODULES)


def is_browser(app: str) -> bool:
    """Also a beta, a nightly build or a repackaging, whose private windows and own pages need the same care."""
    return _key(everyday_name(app)) in _BROWSERS or bool(_BROWSER_EDITION.search(app))


def is_never_recorded(app: str) -> bool:
    """Password managers and prompts, browsers that are always private, and Foretask itself."""
    key = _key(everyday_name(app))
    return key == "foretask" or bool(_SECRET_KEEPERS.search(key))
