# An Argilla server for review rounds.
#
#   export ARGILLA_PASSWORD=$(openssl rand -hex 12) ARGILLA_API_KEY=$(openssl rand -hex 24)
#   export ARGILLA_API_URL=http://localhost:6900
#   docker compose -f annotation/compose.yaml up -d
#
# Keep the two secrets: the account "owner" is made with them on the first start.
# The port is open to this machine only. For other reviewers, put a proxy with TLS in front of it.
name: goldlist-review

services:
  argilla:
    image: argilla/argilla-server:v2.8.0
    restart: unless-stopped
    ports:
      - 127.0.0.1:6900:6900
    environment:
      USERNAME: owner
      PASSWORD: ${ARGILLA_PASSWORD:?Choose a password of 8 characters or more}
      API_KEY: ${ARGILLA_API_KEY:?Choose an API key}
      ARGILLA_HOME_PATH: /var/lib/argilla
      ARGILLA_ELASTICSEARCH: http://elasticsearch:9200
      ARGILLA_REDIS_URL: redis://redis:6379/0
      ARGILLA_ENABLE_TELEMETRY: "0"
      HF_HUB_DISABLE_TELEMETRY: "1"
    volumes:
      - argilla:/var/lib/argilla
    depends_on:
      elasticsearch:
        condition: service_healthy
      redis:
        condition: service_started

  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:8.17.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false" # it has no published port
      cluster.routing.allocation.disk.threshold_enabled: "false"
      ES_JAVA_OPTS: -Xms512m -Xmx512m
    volumes:
      - elasticsearch:/usr/share/elasticsearch/data
    healthcheck:
      test: [CMD, curl, -fs, "http://localhost:9200/_cluster/health?wait_for_status=yellow"]
      interval: 5s
      retries: 60

  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  argilla:
  elasticsearch:
