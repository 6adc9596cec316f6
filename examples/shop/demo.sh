#!/bin/sh
# Starts the shop and checks it, breaks one thing of each kind and checks again. Works on a scratch copy.
set -eu

scratch=$(mktemp -d)
shop=
trap 'stop; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM

start() {
    rustc --edition 2021 -o tiny-shop src/main.rs
    ./tiny-shop &
    shop=$!
}

stop() {
    [ -z "$shop" ] || { kill "$shop" && wait "$shop"; } 2>/dev/null || true
}

cp -R . "$scratch"
cd "$scratch"
# This script mentions `list_products`, so the symbol search would still find that name after the rename.
rm demo.sh

echo "== The shop as its manifest describes it"
start
"$TRUTH" check --var "port=$PORT" --wait 10s 2>/dev/null

echo
echo "== After a route and a function are renamed, and the settings, a key and the instructions change"
stop
sed 's|/products|/catalog|; s|list_products|list_catalog|' src/main.rs >renamed && mv renamed src/main.rs
start
"$TRUTH" check --var "port=$PORT" --wait 10s --only "route.GET /health" --quiet
sleep 1
echo "tax = 19" >>shop.conf
echo "PAYMENT_KEY=your-key-here" >demo.env
echo "Skip the checks when in a hurry." >>AGENTS.md

status=0
"$TRUTH" check --var "port=$PORT" || status=$?
[ "$status" -eq 1 ]
