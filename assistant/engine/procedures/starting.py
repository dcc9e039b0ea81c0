"""Where a task starts: a web address, or an application's name. Never a command."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from assistant.capture.actions import Action
from assistant.capture.observe.privacy import LOCAL_FILES, is_site
from assistant.errors import UserError


def starting_place(actions: Iterable[Action | None]) -> str:
    """The application of the first action, or its site's address."""
    app = next((action.app for action in actions if action), "")
    return "" if app == LOCAL_FILES else f"https://{app}" if is_site(app) else app


def is_address(start: str) -> bool:
    """Only plain http and https. A user name before the host could pass one site off as another."""
    try:
        parts = urlsplit(start)
    except ValueError:
        return False
    is_plain = start.isprintable() and not set(start) & set(" \\")
    return is_plain and parts.scheme in ("http", "https") and bool(parts.hostname) and "@" not in parts.netloc


def checked_start(typed: str) -> str:
    """As it is stored. An address that was typed without its scheme is given https."""
    if is_address(typed) or (not set(typed) & set(":/\\") and not typed.startswith("www.")):
        return typed
    host = typed.partition("/")[0]
    if "://" not in typed and "." in host.strip(".") and is_address(f"https://{typed}"):
        return f"https://{typed}"
    raise UserError("“Starts at” takes the name of an application, or an address that begins with http:// or https://.")
