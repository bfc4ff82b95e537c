# shellcheck shell=bash
# A scratch folder, a server and fresh projects, for the checks and the benchmark. Source it.
export HUSHMATCH_PROFILE=${HUSHMATCH_PROFILE:-dev}
# shellcheck source=lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

scratch=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill -KILL "$server" || true; rm -rf "$scratch"' EXIT
export HUSHMATCH_HOME=$scratch/home
unset HUSHMATCH_TOKEN HUSHMATCH_CA

step() {
  echo "-- $* (at $SECONDS s)" >&2
  "$@"
}

# Serves HTTPS on loopback until the script ends, and sets TEST_SERVER, TEST_TOKEN and TEST_CA for the tests.
# TEST_SLOW_TOKEN allows one query a minute.
start_server() {
  cargo_build --bin hushmatch
  export TEST_SERVER TEST_TOKEN TEST_SLOW_TOKEN TEST_CA=$scratch/certificate.pem
  local store=$scratch/served rights=search,manage,vault,sets
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test \
    -addext subjectAltName=IP:127.0.0.1 -keyout "$scratch/tls.key" -out "$TEST_CA" 2>/dev/null
  TEST_TOKEN=$("$built/hushmatch" token add "$store" test --allow $rights --rate 100000)
  TEST_SLOW_TOKEN=$("$built/hushmatch" token add "$store" slow --allow $rights --rate 1)
  mkfifo "$scratch/address"
  "$built/hushmatch" serve "$store" --listen 127.0.0.1:0 --tls-cert "$TEST_CA" --tls-key "$scratch/tls.key" \
    >"$scratch/address" 2>"$scratch/server.log" &
  server=$!
  disown
  read -r _ _ TEST_SERVER <"$scratch/address" || { cat "$scratch/server.log" >&2 && exit 1; }
}

# install_LANGUAGE SOURCE: builds the package, and installs it in a fresh project whose program is SOURCE.
# `run LANGUAGE ARGUMENTS...` then runs that program.
run() {
  local project=$scratch/$1
  case $1 in
  c | go) "$project/main" "${@:2}" ;;
  java) java -cp "$project/classes:$project/jars/*" "$(basename "$project"/*.java .java)" "${@:2}" ;;
  node) node "$project/main.mjs" "${@:2}" ;;
  esac
}

install_c() (
  mkdir -p "$scratch/c" && cp "$1" "$scratch/c/main.c" && cd "$scratch/c"
  "$bindings/c/install" prefix
  cc -std=c11 -O2 -Wall -Wextra -Wpedantic -Werror -pthread main.c -o main \
    -Iprefix/include -Lprefix/lib -lhushmatch -Wl,-rpath,"$PWD/prefix/lib"
)

install_go() (
  go -C "$bindings/go" generate
  mkdir "$scratch/go" && cp "$1" "$scratch/go" && cd "$scratch/go"
  cp -R "$bindings/go" ../module
  go mod init fresh
  go mod edit -require hushmatch@v0.0.0 -replace hushmatch=../module
  go build -o main
)

maven() {
  mvn --batch-mode --no-transfer-progress "$@" >"$scratch/maven.log" 2>&1 || { cat "$scratch/maven.log" >&2 && return 1; }
}

install_java() (
  maven --file "$bindings/java" install -DskipTests
  mkdir "$scratch/java" && cp "$1" "$bindings/java/examples/pom.xml" "$scratch/java" && cd "$scratch/java"
  maven dependency:copy-dependencies -DoutputDirectory=jars
  javac -encoding UTF-8 -Xlint:all -Werror -cp 'jars/*' -d classes ./*.java
)

install_node() (
  cd "$bindings/node"
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci >&2
  mkdir "$scratch/node" && cp "$1" "$scratch/node/main.mjs"
  npm pack --loglevel warn --pack-destination "$scratch/node" >&2
  cd "$scratch/node"
  echo '{"private": true}' >package.json
  npm install ./hushmatch-*.tgz >&2
)

# worked_example LANGUAGE: its program must print the right labels from a gallery and a vault, here and served.
worked_example() {
  local store printed
  for store in "$scratch/embedded" "$TEST_SERVER"; do
    printed=$(cd "$scratch" && HUSHMATCH_TOKEN=$TEST_TOKEN HUSHMATCH_CA=$TEST_CA run "$1" "$store")
    echo "$printed"
    diff <(grep -ow '10[123]' <<<"$printed") <(printf '%s\n' 103 101 102 103 101 102)
  done
}
