#!/bin/sh
# From a fresh 64-bit Pi OS, JetPack 6 or Debian to a running service. Run it again to upgrade.
# Its arguments go to `edgeid service install`, as in: sudo ./install.sh --config edgeid.toml
set -eu
here=$(cd "$(dirname "$0")" && pwd)
[ "$(id -u)" = 0 ] || { echo "install.sh: use sudo" >&2; exit 1; }
[ "$(getconf LONG_BIT)" = 64 ] || { echo "install.sh: EdgeID needs a 64-bit system" >&2; exit 1; }
umask 022

apt-get update -qq
packages="python3-venv python3-systemd"
if apt-cache show python3-picamera2 >/dev/null 2>&1; then packages="$packages python3-picamera2"; fi
if [ -e /etc/nv_tegra_release ]; then packages="$packages gstreamer1.0-tools"; fi
# shellcheck disable=SC2086
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages

# Each install has its own folder, so the running service is untouched until this one is whole.
mkdir -p /opt/edgeid
venv=$(mktemp -d "/opt/edgeid/$(date +%Y%m%d-%H%M)-XXXX")
chmod 755 "$venv"
/usr/bin/python3 -m venv --system-site-packages "$venv"
# picamera2's extensions are built for the system's numpy.
numpy=$(/usr/bin/python3 -c 'import simplejpeg, numpy; print("numpy==" + numpy.__version__)' 2>/dev/null || true)
# shellcheck disable=SC2086
"$venv/bin/pip" install -q --no-cache-dir --only-binary :all: "$here" $numpy || { rm -rf "$venv"; exit 1; }

before=$(readlink /usr/local/bin/edgeid || true)
"$venv/bin/edgeid" service install "$@"
case $before in /opt/edgeid/*/bin/edgeid) ln -sfn "${before%/bin/edgeid}" /opt/edgeid/previous ;; esac
for old in /opt/edgeid/2*; do
  [ "$old" = "$venv" ] || [ "$old/bin/edgeid" = "$before" ] ||
    grep -qsF "$old/" /etc/systemd/system/edgeid*.service || rm -rf "$old"
done
