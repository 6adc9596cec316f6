TRUTH ?= truth
COMPOSE ?= $(shell docker compose version >/dev/null 2>&1 && echo docker compose || echo docker-compose)
export PORT ?= 8732

.PHONY: up check down image

up: image
	$(COMPOSE) up -d

check:
	$(TRUTH) check --wait 30s

down:
	$(COMPOSE) down

# The image is this host's static busybox, so nothing is pulled.
image:
	docker image inspect truth-example-busybox >/dev/null 2>&1 || \
		tar -chC "$$(dirname "$$(command -v busybox)")" busybox | docker import - truth-example-busybox
