# A cluster on one machine. Untested: no container engine was available.
#
#   export POSTGRES_PASSWORD=$(openssl rand -hex 20) TRAWLINE_TOKEN=$(openssl rand -hex 20)
#   docker compose --file deploy/compose.yaml up --detach --scale worker=4
#   docker compose --file deploy/compose.yaml run --rm worker crawl https://example.com/docs/
#
# OpenSearch runs without its security plugin, so only the other containers can reach it.

name: trawline

x-trawline: &trawline
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  networks: [outside, engines]
  depends_on:
    postgres: { condition: service_healthy }
    opensearch: { condition: service_healthy }

x-cluster: &cluster
  TRAWLINE_STORE: postgres://trawline@postgres/trawline
  TRAWLINE_INDEX: http://opensearch:9200
  PGPASSWORD: ${POSTGRES_PASSWORD:?set a password for PostgreSQL}

services:
  server:
    <<: *trawline
    command: [serve, --listen, "0.0.0.0:7878"]
    ports: ["127.0.0.1:7878:7878"]
    environment:
      <<: *cluster
      TRAWLINE_TOKEN: ${TRAWLINE_TOKEN:?set the operator's token}

  worker:
    <<: *trawline
    command: [worker]
    environment: *cluster

  postgres:
    image: postgres:15
    restart: unless-stopped
    networks: [engines]
    volumes: ["store:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: trawline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set a password for PostgreSQL}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=trawline]
      interval: 5s
      retries: 24

  opensearch:
    image: opensearchproject/opensearch:3.5.0
    restart: unless-stopped
    networks: [engines]
    volumes: ["index:/usr/share/opensearch/data"]
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms2g -Xmx2g
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health"]
      interval: 5s
      retries: 36

networks:
  outside:
  engines: { internal: true }

volumes:
  store:
  index:
