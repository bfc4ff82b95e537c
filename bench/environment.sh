# Sets $bench and $venv, and brings the virtual environment up to date.
bench=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export HUSHMATCH_BENCH=${HUSHMATCH_BENCH:-${XDG_CACHE_HOME:-$HOME/.cache}/hushmatch-bench}
export PYTHONDONTWRITEBYTECODE=1
venv=$HUSHMATCH_BENCH/venv
if ! cmp -s "$bench/requirements.txt" "$venv/requirements.txt"; then
  python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$bench/requirements.txt"
  cp "$bench/requirements.txt" "$venv"
fi
