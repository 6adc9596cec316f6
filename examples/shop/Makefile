TRUTH ?= truth
PORT ?= 8731

.PHONY: demo run check

demo:
	@TRUTH="$(TRUTH)" PORT="$(PORT)" sh demo.sh

run: tiny-shop
	PORT=$(PORT) ./tiny-shop

check:
	$(TRUTH) check --var port=$(PORT) --wait 5s

tiny-shop: src/main.rs
	rustc --edition 2021 -o $@ $<
