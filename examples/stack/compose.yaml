x-busybox: &busybox
  image: truth-example-busybox
  network_mode: bridge
  init: true

services:
  web:
    <<: *busybox
    command: /busybox httpd -f -p 80
    ports:
      - "127.0.0.1:${PORT:-8732}:80"
    healthcheck:
      test: [CMD, /busybox, nc, "127.0.0.1", "80", -e, /busybox, "true"]
      interval: 1s
  worker:
    <<: *busybox
    command: /busybox sleep 86400
