"""Why a program is not on the accessibility bus, told from the libraries that it has loaded."""

import functools
from pathlib import Path

RESTART = "was started before accessibility was on, or does not support it: quit it fully and start it again."
_BY_LIBRARY = {
    "/libvclplug_genlo.so": "shows no controls in its plain look: install libreoffice-gtk3, and start it again.",
    "/libgtk-x11-2.0.": "uses GTK 2: install libatk-adaptor and libgail-common, then log out and in again.",
    "/libjvm.so": "uses Java: install libatk-wrapper-java, and switch it on in Java's accessibility.properties.",
    "/libtk8": "uses Tk, which shows no controls to any assistive tool, so it cannot be recorded.",
}


@functools.lru_cache(64)
def why_inaccessible(process: int) -> str:
    """The rest of a sentence that begins with the program's name, with the remedy."""
    try:
        libraries = Path(f"/proc/{process}/maps").read_text(errors="replace")
    except OSError:
        return RESTART
    return next((reason for library, reason in _BY_LIBRARY.items() if library in libraries), RESTART)
