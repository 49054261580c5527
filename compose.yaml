# Not run by the project's tests, which have no container engine. See docs/deployment.md.
x-lockedroom: &lockedroom
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s # longer than LOCKEDROOM_DRAIN_TIME
  environment:
    LOCKEDROOM_DATABASE_URL: postgresql://lockedroom@postgres/lockedroom
    PGPASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD=... in a file named .env}
    LOCKEDROOM_REDIS_URL: redis://redis
    LOCKEDROOM_WORKERS: 2
    LOCKEDROOM_MAX_JOB_MEMORY_BYTES: 2GiB
  volumes:
    - files:/data
    - cache:/cache
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *lockedroom
    ports:
      - 127.0.0.1:8000:8000 # for a proxy on this machine that speaks HTTPS
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health/ready')"]
      start_period: 2m

  worker:
    <<: *lockedroom
    command: worker

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: lockedroom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=lockedroom]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # it holds nothing that is not also in the database
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  cache:
  database:
  files:
