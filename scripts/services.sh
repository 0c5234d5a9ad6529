#!/usr/bin/env bash
# Runs OpenSearch, Redis and Argilla on loopback for the tests, without Docker.
#
#   scripts/services.sh start     install what is missing, start what is not running, write .services/env
#   scripts/services.sh stop      stop what this script started
#   scripts/services.sh status    exit 0 when all three answer
#   scripts/services.sh env       print the variables that the tests read
#   scripts/services.sh install   only install
#
# Needs Linux, Python 3.11, curl, and micromamba, mamba or conda.
set -euo pipefail

OPENSEARCH_PORT=${OPENSEARCH_PORT:-19200}
REDIS_PORT=${REDIS_PORT:-16379}
ARGILLA_PORT=${ARGILLA_PORT:-16900}
OPENSEARCH_URL=http://127.0.0.1:$OPENSEARCH_PORT
ARGILLA_URL=http://127.0.0.1:$ARGILLA_PORT
API_KEY=owner.apikey

STATE=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.services
mkdir -p "$STATE"

# OpenSearch refuses to run as root, so root runs it as `nobody`, who may be unable to reach the checkout.
AS_USER=()
DIR=$STATE
if [ "$(id -u)" = 0 ]; then
    AS_USER=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
    if ! "${AS_USER[@]}" test -x "$STATE"; then
        [ -d "$STATE/elsewhere" ] || ln -sfn "$(mktemp -d /var/tmp/goldlist-services.XXXXXX)" "$STATE/elsewhere"
        DIR=$(readlink "$STATE/elsewhere")
        chmod 755 "$DIR"
    fi
fi

fail() {
    echo "services.sh: $*" >&2
    exit 1
}

install() {
    local conda
    umask 022
    if [ ! -e "$DIR/conda/.done" ]; then
        conda=$(command -v micromamba || command -v mamba || command -v conda) ||
            fail "OpenSearch and Redis come from conda-forge. Install micromamba, mamba or conda."
        echo "Installing OpenSearch and Redis"
        rm -rf "$DIR/conda" "$DIR/opensearch"
        "$conda" create -q -y -p "$DIR/conda" --override-channels -c conda-forge \
            opensearch=2.19.1 openjdk=21 redis-server >"$STATE/install.log" 2>&1 ||
            fail "the install failed; see $STATE/install.log"
        cp -R "$DIR/conda/libexec/opensearch" "$DIR/opensearch"
        mkdir -p "$DIR/opensearch/plugins"
        [ ${#AS_USER[@]} = 0 ] || chown -R nobody "$DIR/opensearch"
        touch "$DIR/conda/.done"
    fi
    if [ ! -e "$DIR/argilla/.done" ]; then
        echo "Installing the Argilla server"
        "${PYTHON:-python3}" -m venv --clear "$DIR/argilla"
        # The server's command line crashes with click 8.2.
        "$DIR/argilla/bin/pip" install -q argilla-server==2.8.0 'click<8.2' >"$STATE/install.log" 2>&1 ||
            fail "the install failed; see $STATE/install.log"
        touch "$DIR/argilla/.done"
    fi
}

answers() {
    case $1 in
    opensearch) curl -fs --noproxy '*' -m 5 -o /dev/null "$OPENSEARCH_URL/_cluster/health?wait_for_status=yellow" ;;
    redis) "$DIR/conda/bin/redis-cli" -p "$REDIS_PORT" ping >/dev/null 2>&1 ;;
    argilla) curl -fs --noproxy '*' -m 5 -o /dev/null "$ARGILLA_URL/api/v1/version" ;;
    esac
}

# A process id is trusted only while its command line still names this installation.
running() {
    [ -s "$STATE/$1.pid" ] && ps -ww -o args= -p "$(cat "$STATE/$1.pid")" | grep -F "$DIR" >/dev/null
}

launch() {
    local name=$1
    shift
    if running "$name" || answers "$name"; then return; fi
    echo "Starting $name"
    set -m # a process group of its own, so that it outlives this script's caller
    (cd "$DIR" && exec nohup "$@") </dev/null >"$STATE/$name.log" 2>&1 &
    set +m
    echo $! >"$STATE/$name.pid"
}

await() {
    for _ in $(seq 300); do
        answers "$1" && return
        sleep 1
        running "$1" || break
    done
    tail -n 20 "$STATE/$1.log" >&2
    fail "$1 did not start; see $STATE/$1.log"
}

start() {
    local python=$DIR/argilla/bin/python
    install
    launch opensearch env OPENSEARCH_JAVA_HOME="$DIR/conda/lib/jvm" OPENSEARCH_JAVA_OPTS='-Xms512m -Xmx512m' \
        ${AS_USER[@]+"${AS_USER[@]}"} "$DIR/opensearch/bin/opensearch" -Ediscovery.type=single-node \
        -Enetwork.host=127.0.0.1 -Ehttp.port="$OPENSEARCH_PORT" -Etransport.port=$((OPENSEARCH_PORT + 100)) \
        -Ecluster.routing.allocation.disk.threshold_enabled=false
    launch redis "$DIR/conda/bin/redis-server" --bind 127.0.0.1 --port "$REDIS_PORT" --save '' --set-proc-title no

    export HF_HUB_DISABLE_TELEMETRY=1 ARGILLA_ENABLE_TELEMETRY=0 ARGILLA_HOME_PATH=$DIR/argilla-home \
        ARGILLA_SEARCH_ENGINE=opensearch ARGILLA_ELASTICSEARCH=$OPENSEARCH_URL \
        ARGILLA_REDIS_URL=redis://127.0.0.1:$REDIS_PORT/0
    if [ ! -e "$ARGILLA_HOME_PATH/.done" ]; then
        {
            "$python" -m argilla_server database migrate &&
                "$python" -m argilla_server database users create --first-name owner --username owner \
                    --password 12345678 --role owner --api-key "$API_KEY"
        } >"$STATE/argilla.log" 2>&1 || fail "Argilla's database could not be made; see $STATE/argilla.log"
        touch "$ARGILLA_HOME_PATH/.done"
    fi
    await redis
    await opensearch
    # conda-forge's OpenSearch has no k-NN plugin, and rejects the index settings that Argilla sends for it.
    launch argilla "$python" -c "
import uvicorn
from argilla_server.search_engine.opensearch import OpenSearchEngine
del OpenSearchEngine._configure_index_settings
uvicorn.run('argilla_server:app', host='127.0.0.1', port=$ARGILLA_PORT, access_log=False)"
    await argilla
    environment >"$STATE/env"
    echo "Argilla is at $ARGILLA_URL (user owner, password 12345678) and OpenSearch at $OPENSEARCH_URL."
}

stop() {
    for name in argilla redis opensearch; do
        if running "$name"; then
            kill "$(cat "$STATE/$name.pid")"
            for _ in $(seq 60); do running "$name" && sleep 0.5 || break; done
            if running "$name"; then kill -9 "$(cat "$STATE/$name.pid")"; fi
        fi
        rm -f "$STATE/$name.pid"
    done
}

status() {
    local code=0
    for name in opensearch redis argilla; do
        if answers "$name"; then echo "$name: up"; else echo "$name: down" && code=1; fi
    done
    return $code
}

environment() {
    echo "export GOLDLIST_TEST_OPENSEARCH_URL=$OPENSEARCH_URL"
    echo "export GOLDLIST_TEST_ARGILLA_URL=$ARGILLA_URL"
    echo "export GOLDLIST_TEST_ARGILLA_KEY=$API_KEY"
}

case ${1:-} in
install | start | stop | status) "$1" ;;
env) environment ;;
*) fail "usage: services.sh start|stop|status|env|install" ;;
esac
