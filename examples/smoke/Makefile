TRUTH ?= truth
PORT ?= 8734
REDIS_PORT ?= 8735

.PHONY: demo

# It needs redis-server, and `pip install fastapi uvicorn redis`.
demo:
	@TRUTH="$(TRUTH)" PORT="$(PORT)" REDIS_PORT="$(REDIS_PORT)" bash demo.sh
