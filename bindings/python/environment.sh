# shellcheck shell=bash
# Source it at the top of the checkout. It builds the wheel, installs it with the test tools in a fresh virtual
# environment under $scratch, and puts that on the path. HUSHMATCH_PROFILE names the cargo profile.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python3 -m venv "$scratch/venv"
export PATH="$scratch/venv/bin:$PATH"

pip install --quiet maturin
maturin build --profile "${HUSHMATCH_PROFILE:-dev}" --out "$scratch/dist"
pip install --quiet "$(echo "$scratch"/dist/*.whl)[test]"
