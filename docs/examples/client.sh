#!/bin/sh
# A client of the socket, with socat and jq.
# usage: client.sh (submit COMMAND ARG... | cancel KEY | events | history)
set -eu
socket=$(ptxwatch status --json | jq -r .socket) # This also starts the daemon.

# call METHOD PARAMS: prints each message that comes back. The daemon hangs up after its answer.
call() {
    jq -cn --arg method "$1" --argjson params "$2" '{jsonrpc: "2.0", id: 1, $method, $params}' |
        socat -t 86400 - "UNIX-CONNECT:$socket" |
        jq -c --unbuffered 'if .error then .error.message | halt_error(2) else .result // .params end'
}

action=${1:?name submit, cancel, events or history}
shift
case $action in
submit)
    argv=$(for word in "$@"; do jq -n --arg word "$word" '$word'; done | jq -s .)
    call submit "$(jq -n --argjson argv "$argv" --arg cwd "$PWD" '{$argv, $cwd, env: $ENV, limits: {wall_s: 600}}')"
    ;;
cancel) call cancel "$(jq -n --arg key "$1" '{$key}')" ;;
events) call events '{}' ;;
history) call history '{"sort": "memory", "limit": 5}' ;;
*) echo "unknown action '$action'" >&2 && exit 2 ;;
esac
