# Sourced by the other scripts. Makes .venv, installs Bot Ross with the extras in $extras, and puts it on the PATH.
# It installs again only when pyproject.toml has changed.

root=$(cd "$(dirname "$0")/.." && pwd)
venv=$root/.venv

if [ ! -x "$venv/bin/pip" ]; then
    for python in python3 python3.13 python3.12 python3.11 ""; do
        [ -n "$python" ] || { echo "Bot Ross needs Python 3.11 or later on the PATH." >&2; exit 1; }
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
    done
    "$python" -m venv "$venv"
fi
PATH=$venv/bin:$PATH

if ! cmp -s "$root/pyproject.toml" "$venv/installed$extras.toml"; then
    echo "Installing into $venv. The first time takes a few minutes, most of it for PyTorch." >&2
    pip install --editable "$root$extras"
    cp "$root/pyproject.toml" "$venv/installed$extras.toml"
fi
