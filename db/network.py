"""Telling a network folder, where SQLite's write-ahead log is unsafe: its users must share one machine's memory."""

import re
import subprocess
import sys
from functools import cache
from pathlib import Path

_NETWORK_FILE_SYSTEM = re.compile(
    r"nfs.*|cifs|smb.*|afpfs|webdav|davfs|afs|ceph|lustre|gpfs|beegfs|9p|drvfs|vboxsf|prl_fs|virtiofs"
    r"|fuse|(mac|osx)fuse|fuse\.(?!gocryptfs|encfs|cryfs|mergerfs|fuse-overlayfs).*"
)
_LINUX_MOUNT = re.compile(r"^\S+ (\S+) (\S+) ", re.MULTILINE)
_MACOS_MOUNT = re.compile(r"^.* on (/.*) \((\w+)", re.MULTILINE)
_DRIVE_REMOTE = 4


def is_on_network(path: Path) -> bool:
    """`path` is resolved, and need not exist."""
    return _is_network_folder(path.parent)


@cache
def _is_network_folder(folder: Path) -> bool:
    if sys.platform == "win32":
        import ctypes

        return bool(ctypes.windll.kernel32.GetDriveTypeW(folder.anchor) == _DRIVE_REMOTE)
    try:
        if sys.platform == "linux":
            table = Path("/proc/self/mounts").read_text(errors="surrogateescape")
        else:
            table = subprocess.run(["/sbin/mount"], capture_output=True, text=True, errors="replace").stdout
    except OSError:
        return True  # The slower mode is safe everywhere.
    return is_network_mount(folder, table)


def is_network_mount(folder: Path, table: str) -> bool:
    """Whether the innermost mount that holds the folder is remote, by Linux's or macOS's list of mounts."""
    mounts = _MACOS_MOUNT.findall(table) or [
        (re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape[1], 8)), place), kind)
        for place, kind in _LINUX_MOUNT.findall(table)
    ]
    kinds = {Path(place): kind for place, kind in mounts}
    kind = next((kinds[place] for place in (folder, *folder.parents) if place in kinds), "")
    return _NETWORK_FILE_SYSTEM.fullmatch(kind) is not None
