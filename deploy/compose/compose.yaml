# Two replicas on PostgreSQL behind HAProxy, with Prometheus. See docs/deployment.md.
name: earmark

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-replica: &replica
  <<: *confined
  image: earmark
  pull_policy: never
  env_file: secrets/database.env
  environment:
    EARMARK_STORE: postgresql://earmark@postgres/earmark
    EARMARK_METRICS_LISTEN: 0.0.0.0:9464
    EARMARK_HEALTH_LISTEN: 0.0.0.0:50052
    EARMARK_SHUTDOWN_DELAY_SECONDS: 2
  volumes: ["./secrets/server:/etc/earmark:ro"]
  networks: [calls, store]
  mem_limit: 1g
  stop_grace_period: 30s
  depends_on:
    postgres: {condition: service_healthy}

services:
  earmark-1: *replica
  earmark-2: *replica

  proxy:
    <<: *confined
    image: haproxy:lts
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
      - ./secrets/server:/etc/earmark:ro
    ports: ["50051:50051"]
    networks: [calls, default]

  postgres:
    image: postgres:18
    restart: unless-stopped
    env_file: secrets/database.env
    environment:
      POSTGRES_USER: earmark
    volumes: ["speakers:/var/lib/postgresql"]
    networks: [store]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=earmark]
      interval: 2s
      start_period: 1m

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../monitoring/alerts.yaml:/etc/monitoring/alerts.yaml:ro
      - metrics:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    networks: [calls, default]

networks:
  calls: {internal: true}
  store: {internal: true}

volumes:
  metrics:
  speakers:
