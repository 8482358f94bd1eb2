# The whole stack, one container for each part. It has no default secrets: docs/deployment.md shows how to
# make them. They go into URLs, so use only letters and digits.
name: muster

x-muster: &muster
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  logging: &logging
    driver: local

x-settings: &settings
  MUSTER_POSTGRES_URL: postgres://muster:${MUSTER_POSTGRES_PASSWORD:?see docs/deployment.md}@postgres:5432/postgres
  MUSTER_NATS_URL: nats://services:${MUSTER_NATS_PASSWORD:?see docs/deployment.md}@nats:4222
  MUSTER_HEALTH_PORT: 8766
  MUSTER_LOG_LEVEL: ${MUSTER_LOG_LEVEL:-info}

x-check-times: &check-times
  interval: 5s
  timeout: 5s
  retries: 5
  start_period: 60s

x-healthy: &healthy
  condition: service_healthy

x-service: &service
  <<: *muster
  environment: *settings
  networks: [services]
  read_only: true
  stop_grace_period: 20s
  depends_on: { postgres: *healthy, nats: *healthy }
  healthcheck:
    <<: *check-times
    test:
      - CMD
      - node
      - --eval
      - "fetch('http://127.0.0.1:8766/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"

services:
  gateway:
    <<: *service
    command: [serve, gateway]
    environment:
      <<: *settings
      MUSTER_HOST: 0.0.0.0
      MUSTER_PORT: 8765
      MUSTER_ADMIN_TOKEN: ${MUSTER_ADMIN_TOKEN:?see docs/deployment.md}
      MUSTER_TRUSTED_PROXIES: ${MUSTER_TRUSTED_PROXIES:-}
      # Passed on only when they are set.
      CODER_URL:
      CODER_SESSION_TOKEN:
      CODER_TIMEOUT:
    networks: [services, runners]
    ports: ['127.0.0.1:${MUSTER_PORT:-8765}:8765']

  coordinator:
    <<: *service
    command: [serve, coordinator]
    environment:
      <<: *settings
      MUSTER_CREDENTIALS_KEY: ${MUSTER_CREDENTIALS_KEY:-}

  dispatcher:
    <<: *service
    command: [serve, dispatcher]

  scheduler:
    <<: *service
    command: [serve, scheduler]
    environment:
      <<: *settings
      MUSTER_REDIS_URL: redis://:${MUSTER_REDIS_PASSWORD:?see docs/deployment.md}@redis:6379
      MUSTER_CREDENTIALS_KEY: ${MUSTER_CREDENTIALS_KEY:-}
    depends_on: { postgres: *healthy, nats: *healthy, redis: *healthy }

  history:
    <<: *service
    command: [serve, history]

  runner:
    <<: *muster
    command: [runner, --slots, '${MUSTER_SLOTS:-4}']
    environment:
      MUSTER_URL: http://gateway:8765
      MUSTER_TOKEN: ${MUSTER_ADMIN_TOKEN:?see docs/deployment.md}
      # Passed on only when they are set.
      ANTHROPIC_API_KEY:
      ANTHROPIC_BASE_URL:
      OPENAI_API_KEY:
      OPENAI_BASE_URL:
      GEMINI_API_KEY:
      CODER_URL:
      CODER_SESSION_TOKEN:
      CODER_TIMEOUT:
    # Tasks run here, and cannot reach PostgreSQL, NATS or Redis.
    networks: [runners]
    volumes:
      - runner-home:/home/node
      - workspace:/workspace
    # SIGTERM would wait for its runs; SIGINT hands them back.
    stop_signal: SIGINT
    stop_grace_period: 20s
    depends_on: { gateway: *healthy, coordinator: *healthy, history: *healthy }
    healthcheck:
      <<: *check-times
      interval: 15s
      test:
        - CMD
        - node
        - --eval
        - |
          const headers = { authorization: 'Bearer ' + process.env.MUSTER_TOKEN };
          const isMe = ({ hostname, status }) => hostname === os.hostname() && status !== 'offline';
          fetch(process.env.MUSTER_URL + '/api/runners?limit=1000', { headers })
            .then((response) => response.json())
            .then(({ items }) => process.exit(items.some(isMe) ? 0 : 1));

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    logging: *logging
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: muster
      POSTGRES_PASSWORD: ${MUSTER_POSTGRES_PASSWORD:?see docs/deployment.md}
    networks: [services]
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      <<: *check-times
      # Over TCP, which stays closed while the image makes its first database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, muster]

  nats:
    image: nats:2.11-alpine
    restart: unless-stopped
    logging: *logging
    command: [nats-server, --config, /etc/muster-nats.conf]
    configs: [{ source: nats, target: /etc/muster-nats.conf }]
    networks: [services]
    volumes: ['nats:/data']
    healthcheck:
      <<: *check-times
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8222/healthz']

  redis:
    image: redis:7.2-alpine
    restart: unless-stopped
    logging: *logging
    command: [redis-server, /etc/muster-redis.conf]
    configs: [{ source: redis, target: /etc/muster-redis.conf }]
    environment:
      REDISCLI_AUTH: ${MUSTER_REDIS_PASSWORD:?see docs/deployment.md}
    networks: [services]
    volumes: ['redis:/data']
    healthcheck:
      <<: *check-times
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

configs:
  nats:
    content: |
      {
        "listen": "0.0.0.0:4222",
        "http": "127.0.0.1:8222",
        "jetstream": { "store_dir": "/data" },
        "authorization": {
          "users": [
            { "user": "services", "password": "${MUSTER_NATS_PASSWORD:?see docs/deployment.md}" }
          ]
        }
      }
  redis:
    content: |
      requirepass ${MUSTER_REDIS_PASSWORD:?see docs/deployment.md}
      appendonly yes
      save ""
      maxmemory-policy noeviction

networks:
  services:
  runners:

volumes:
  postgres:
  nats:
  redis:
  runner-home:
  workspace:
