TRUTH ?= truth
PORT ?= 8733
CHECK = $(TRUTH) check --base-url http://127.0.0.1:$(PORT)

.PHONY: check

# Fails, at the line of /authors in openapi.yaml.
check:
	@python3 server.py $(PORT) 2>/dev/null & trap "kill $$!" EXIT; \
	$(CHECK) --only "route.GET /books" --wait 10s --quiet && $(CHECK)
