#!/bin/sh
# Run pytest with these arguments on Python for Windows, under Wine 10 and on a display of its own.
# The first run fills build/wine, which takes 3 GB. It needs micromamba, and root for debootstrap.
set -eu
cd "$(dirname "$0")/../../.."
folder=$PWD/build/wine
python=${PYTHON:-python3}
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo

# Whatever is started in there ends with the command, and has no network.
inside() {
    bwrap --ro-bind "$folder/debian" / --dev /dev --proc /proc --tmpfs /tmp --unshare-pid --unshare-net \
        --die-with-parent --ro-bind "$PWD" /srv --bind "$folder" /opt --chdir /srv \
        env -i PATH=/usr/bin HOME=/opt WINEPREFIX=/opt/prefix LANG=C.UTF-8 WINEDEBUG=-all WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml=' \
        WINEPATH='Z:\opt\python\Library\bin' PYTHONPATH='Z:\srv;Z:\opt\packages' PYTHONPYCACHEPREFIX='Z:\opt\cache' \
        FORETASK_TEST_DESKTOP=wine DESKTOP_PATIENCE="${DESKTOP_PATIENCE:-60}" \
        xvfb-run --server-args='-screen 0 1280x800x24' "$@" </dev/null
}

# Debian 13 has Wine 10.
make_debian() {
    $as_root debootstrap --variant=minbase trixie "$folder/debian"
    $as_root chroot "$folder/debian" sh -c 'apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends fonts-dejavu-core wine wine64 xauth xvfb'
    $as_root chown -R "$(id -u)" "$folder/debian"
}

make_python() {
    micromamba create --yes --quiet --prefix "$folder/python" --platform win-64 --channel conda-forge python=3.11
}

# pip judges markers by the system that it runs on, so it is told what Windows needs, and of pynput's needs only six.
# Qt is the oldest that Foretask supports.
make_packages() {
    grep -v '^PySide6\|^shiboken6' constraints.txt >"$folder/constraints.txt"
    needs=$("$python" -c 'import tomllib
needs = tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"]
print(*(each for each in needs if ";" not in each and "pynput" not in each))')
    add_packages $needs 'PySide6-Essentials==6.8.*' colorama comtypes hypothesis pytest pytest-qt six tzdata
    add_packages --no-deps pynput
}

add_packages() {
    "$python" -m pip install --quiet --target "$folder/packages" --constraint "$folder/constraints.txt" \
        --platform win_amd64 --python-version 3.11 --only-binary :all: --no-compile --no-warn-conflicts "$@"
}

make_prefix() {
    inside sh -c 'wine wineboot && wineserver --wait'
}

mkdir -p "$folder"
for part in debian python packages prefix; do
    if [ ! -e "$folder/$part.done" ]; then
        $as_root rm -rf "${folder:?}/$part"
        "make_$part"
        touch "$folder/$part.done"
    fi
done
inside wine /opt/python/python.exe -m pytest -p no:cacheprovider "$@"
