#!/usr/bin/env bash
# Checks the service, and then eight broken copies of it.
set -euo pipefail

scratch=$(mktemp -d)
trap 'kill $(jobs -p); wait; rm -rf "$scratch"' EXIT
export API_TOKEN=demo-token REDIS_URL="redis://:demo-password@127.0.0.1:$REDIS_PORT"
redis-server --bind 127.0.0.1 --port "$REDIS_PORT" --requirepass demo-password --save "" >/dev/null &

# Deploys app.py with one edit, which is given as a sed script, and checks it.
deploy() {
    printf '\n=== %s\n' "$1"
    sed "$2" app.py >"$scratch/app.py"
    PYTHONDONTWRITEBYTECODE=1 uvicorn --app-dir "$scratch" --port "$PORT" app:app >/dev/null 2>&1 &
    "$TRUTH" check --only "route.GET /orders/{id}" --only dependency.orders --wait 60s >/dev/null 2>&1
    "$TRUTH" check || true
    kill $!
    wait $! || true
}

deploy "As it should be" ''
deploy "The token is no longer checked" 's/, dependencies=.*)$/)/'
deploy "A route is added" 's|^@app.get("/search")|@app.get("/debug")\n&|'
deploy "A number becomes text" 's/orders.dbsize()/str(&)/'
deploy "A search crashes" 's/return \[word\]/return [word[99]]/'
deploy "A GET is removed, beside one with a parameter" '\|"/orders/latest"|d'
deploy "A DELETE is removed" '/^@app.delete/d'
deploy "The service is degraded" 's/{"status": "ok", /{"status": "degraded", /'
deploy "A header is lost" '/Cache-Control/d'
