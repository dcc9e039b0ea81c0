#!/bin/sh
# Install the Debian or Ubuntu packages in one of the lists here that are missing: install.sh run|test|bench|wine|package
set -eu
wanted=$(cat "$(dirname "$0")/$1.txt")

if ! command -v apt-get >/dev/null; then
    [ "$(uname)" != Linux ] || echo "This is not Debian or Ubuntu. Make sure that you have the equivalents of:" $wanted
    exit 0
fi

if [ "$1" = run ]; then
    # pynput depends on evdev, which has no wheel and is compiled on installation.
    wanted="$wanted gcc libc6-dev"
    python=${PYTHON:-python3}
    series=$("$python" -c 'import sys; print("python%d.%d" % sys.version_info[:2])')
    "$python" -c 'import ensurepip' 2>/dev/null || wanted="$wanted $series-venv"
    [ -f "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" ] || wanted="$wanted $series-dev"
fi

# A name counts as present when another package provides it, as libglib2.0-0t64 does for libglib2.0-0.
present=$(dpkg-query -W -f '${db:Status-Status} ${Package}, ${Provides}\n' | sed -n 's/^installed //p' | tr ', ' '\n\n')
missing=
for package in $wanted; do
    echo "$present" | grep -qxF "$package" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing these system packages with apt-get:$missing"
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
