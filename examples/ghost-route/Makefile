TRUTH ?= truth
PORT ?= 8733
CHECK = $(TRUTH) check --base-url http://127.0.0.1:$(PORT)

.PHONY: check

# This target fails on purpose: openapi.yaml lists /authors, and the server does not serve it.
check:
	@python3 server.py $(PORT) 2>/dev/null & trap "kill $$!" EXIT; \
	$(CHECK) --only "route.GET /books" --wait 10s --quiet && $(CHECK)
