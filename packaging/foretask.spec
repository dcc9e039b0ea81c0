"""PyInstaller's one-folder definition for Linux, Windows and macOS. It freezes the installed wheel."""

import re
import sys
from importlib import metadata
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)
from icons import write_icon
from notices import write_notices

from assistant.processes import CHILD_MODULES

WORK = Path(workpath)
VERSION = metadata.version("foretask")

imported_by_name = [*CHILD_MODULES.values(), "_cffi_backend"]  # PyNaCl's compiled part imports the last.
if sys.platform == "linux":
    # pynput's own hook finds nothing where there is no display.
    imported_by_name += ["pynput.keyboard._xorg", "pynput.mouse._xorg"]
elif sys.platform == "win32":
    import comtypes.client

    # Otherwise comtypes would write this wrapper into the temporary folder, and run it from there.
    comtypes.client.GetModule("UIAutomationCore.dll")
    imported_by_name += collect_submodules("comtypes.gen")

# Libraries import these if they happen to be there. Readline is under the GPL.
UNUSED_MODULES = """
    IPython PIL.AvifImagePlugin PIL.ImageCms PIL.ImageQt PIL.ImageTk PIL._avif PIL._imagingft PIL._webp
    PySide6.QtNetwork PySide6.QtOpenGL _pytest curses evdev hypothesis lightgbm mypy pandas pkg_resources pytest
    readline setuptools tkinter
""".split()
UNUSED_QT = re.compile(
    r"""PySide6/(Qt/)?(
        translations/
        | plugins/(egldeviceintegrations|generic|xcbglintegrations|wayland-graphics-integration-client)/
        | plugins/imageformats/(?!(lib)?qsvg)
        | plugins/platforms/(?!(lib)?q(xcb|wayland|windows|cocoa|offscreen))
        | plugins/wayland-shell-integration/(?!libxdg-shell)
        | plugins/platforminputcontexts/(lib)?qtvirtualkeyboard
        | opengl32sw
    )
    | (^|/)(lib)?Qt6?(Egl|Network|OpenGL|Pdf|Qml|Quick|VirtualKeyboard|WlShell)
    """,
    re.VERBOSE,
)
# These start-up hooks would load Qt and multiprocessing into every process, make matplotlib list the fonts for each
# report, and leave variables for other programs to inherit. PySide6's wheel finds its plug-ins by itself.
UNUSED_HOOKS = {"pyi_rth_mplconfig", "pyi_rth_multiprocessing", "pyi_rth_pyside6"}

analysis = Analysis(
    ["entry.py"],
    hiddenimports=imported_by_name,
    excludes=UNUSED_MODULES,
    datas=[
        *collect_data_files("assistant"),
        *collect_data_files("trainer"),
        # Alembic reads its scripts as files.
        *collect_data_files("db.migrations", include_py_files=True, excludes=["**/__pycache__"]),
        *copy_metadata("foretask"),
    ],
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG"]}},
    # The LGPL lets people replace these, so they stay outside the executable's archive.
    module_collection_mode={"pynput": "pyc", "Xlib": "pyc", "PySide6": "pyc", "shiboken6": "pyc"},
)
if sys.platform == "linux":
    # The distribution keeps these up to date, and its graphics drivers and GTK need its own copies.
    analysis.exclude_system_libraries()


def used(files):
    return [file for file in files if not UNUSED_QT.search(Path(file[0]).as_posix())]


def program(name, console, icon=None):
    scripts = [script for script in analysis.scripts if script[0] not in UNUSED_HOOKS]
    # A frozen Python ignores PYTHONUTF8 and PYTHONIOENCODING, and piped output must be UTF-8 in any locale.
    options = [("X utf8", None, "OPTION")]
    # UPX makes virus scanners suspicious, the more so of a program that listens to input.
    return EXE(archive, scripts, options, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


archive = PYZ(analysis.pure)
if sys.platform == "win32":
    icon = write_icon(WORK / "foretask.ico")
    programs = [program("foretask", True, icon), program("foretaskw", False, icon)]
else:
    programs = [program("foretask", console=sys.platform == "linux")]

notices = write_notices(WORK / "LICENCES.txt", [module[0] for module in analysis.pure])
files = [*used(analysis.binaries), *used(analysis.datas), (notices.name, str(notices), "DATA")]
folder = COLLECT(*programs, files, name="foretask", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Foretask.app",
        icon=write_icon(WORK / "foretask.icns"),
        bundle_identifier="org.foretask.Foretask",
        version=VERSION,
        info_plist={
            "CFBundleVersion": VERSION,
            "LSApplicationCategoryType": "public.app-category.productivity",
            # It lives in the menu bar, with no icon in the Dock.
            "LSUIElement": True,
            "LSMinimumSystemVersion": "14.0",
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": "Foretask guide", "CFBundleTypeExtensions": ["foretask"], "CFBundleTypeRole": "Viewer"},
                {"CFBundleTypeName": "Foretask invitation", "CFBundleTypeExtensions": ["foretask-invitation"], "CFBundleTypeRole": "Viewer"},
            ],
            "NSAccessibilityUsageDescription": "Foretask reads the names of the controls that you use in the "
            "applications that you choose, to learn tasks and point at the next step.",
            "NSInputMonitoringUsageDescription": "Foretask notices clicks and shortcuts in the applications that "
            "you choose. It never stores what you type.",
        },
    )
