# shellcheck shell=bash
# What the bindings' scripts share. Source it.
set -euo pipefail

bindings=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
profile=${HUSHMATCH_PROFILE:-release}
target=${CARGO_TARGET_DIR:-$bindings/../target}
[[ $target == /* ]] || target=$PWD/$target
export CARGO_TARGET_DIR=$target
built=$target/${profile/#dev/debug}
dynamic=so
[[ $OSTYPE != darwin* ]] || dynamic=dylib

# cargo_build TARGETS...: naming the same packages every time keeps the dependencies' features, and their builds.
cargo_build() {
  cargo build --manifest-path "$bindings/../Cargo.toml" --locked --profile "$profile" \
    --package hushmatch-cli --package hushmatch-bindings --package hushmatch-c --package hushmatch-node \
    "$@" >&2
}
