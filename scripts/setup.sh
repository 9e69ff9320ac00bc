# Sourced by the other scripts. Makes .venv, installs Bot Ross with the extras in $extras, and puts it on the PATH.
# It installs again only when pyproject.toml has changed, or when .venv has too old a Python.

root=$(cd "$(dirname "$0")/.." && pwd)
venv=$root/.venv

is_recent() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null; }

if [ ! -x "$venv/bin/pip" ] || ! is_recent "$venv/bin/python"; then
    for python in python3 python3.15 ""; do
        [ -n "$python" ] || { echo "Bot Ross needs Python 3.15 or later on the PATH." >&2; exit 1; }
        is_recent "$python" && break
    done
    "$python" -m venv --clear "$venv"
fi
PATH=$venv/bin:$PATH

if ! cmp -s "$root/pyproject.toml" "$venv/installed$extras.toml"; then
    echo "Installing into $venv. The first time takes a few minutes, most of it for PyTorch." >&2
    pip install --editable "$root$extras"
    cp "$root/pyproject.toml" "$venv/installed$extras.toml"
fi
