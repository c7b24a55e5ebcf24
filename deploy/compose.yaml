# Three servers behind HAProxy, with Redis, Prometheus and Grafana. docs/operations.md describes it.
#
#   deploy/make-secrets deploy/secrets
#   docker compose -f deploy/compose.yaml up
#
# Ports are published on loopback. SINEW_PUBLISH=0.0.0.0 opens the proxy's to other machines.
name: sinew

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-sinewd: &sinewd
  <<: *confined
  build: {context: .., dockerfile: deploy/Containerfile}
  environment:
    SINEWD_TLS_CERT: /secrets/tls.crt
    SINEWD_TLS_KEY: /secrets/tls.key
    SINEWD_TLS_CLIENT_CA: /secrets/ca.crt
    SINEWD_TOKENS: /secrets/tokens
    SINEWD_REQUIRE_SCENE_HEADER: "true"
    SINEWD_STORE: rediss://sinew-store:6379
    SINEWD_STORE_PASSWORD_FILE: /secrets/store-password
    SINEWD_STORE_TLS_CA: /secrets/ca.crt
  # Folders, since a file that is mounted alone does not follow its renewal.
  volumes:
    - {type: bind, source: ./secrets/server, target: /secrets, read_only: true}
  networks: [inside, store]
  depends_on: [sinew-store] # So that it stops after them.
  mem_limit: 2g
  stop_grace_period: 30s # Past --drain-grace-seconds.

services:
  sinewd-1: *sinewd
  sinewd-2: *sinewd
  sinewd-3: *sinewd

  sinew-store:
    <<: *confined
    image: redis:7.2
    user: redis
    command: [redis-server, /config/redis.conf, --dir, /data, --aclfile, /secrets/users.acl,
              --tls-cert-file, /secrets/tls.crt, --tls-key-file, /secrets/tls.key]
    volumes:
      - {type: bind, source: ./redis, target: /config, read_only: true}
      - {type: bind, source: ./secrets/store, target: /secrets, read_only: true}
      - store:/data
    networks: [store]
    mem_limit: 3g # Past maxmemory, with room to rewrite its file.

  proxy:
    <<: *confined
    image: haproxy:2.6
    environment:
      SINEW_BIND: 0.0.0.0:50050
      SINEW_PROXY_METRICS: 0.0.0.0:9463
      SINEW_PEER_BIND: 127.0.0.1:50049
      SINEW_RESOLVE: "true"
      SINEW_SERVER_1: sinewd-1:50051
      SINEW_SERVER_2: sinewd-2:50051
      SINEW_SERVER_3: sinewd-3:50051
      SINEW_BIND_CERT: /secrets/tls.crt
      SINEW_PROXY_CERT: /secrets/tls.crt
      SINEW_SERVER_CA: /secrets/ca.crt
    volumes:
      - {type: bind, source: ./haproxy, target: /usr/local/etc/haproxy, read_only: true}
      - {type: bind, source: ./secrets/proxy, target: /secrets, read_only: true}
    networks: [inside, outside]
    ports: ["${SINEW_PUBLISH:-127.0.0.1}:50050:50050"]
    depends_on: [sinewd-1, sinewd-2, sinewd-3]
    stop_grace_period: 30s

  # It asks for no password.
  prometheus:
    <<: *confined
    image: prom/prometheus:v2.42.0
    volumes:
      - {type: bind, source: ./prometheus, target: /etc/prometheus, read_only: true}
      - prometheus:/prometheus
    networks: [inside, outside]
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    <<: *confined
    image: grafana/grafana:11.6.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /secrets/password
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - {type: bind, source: ./grafana, target: /etc/grafana/provisioning, read_only: true}
      - {type: bind, source: ./secrets/grafana, target: /secrets, read_only: true}
      - grafana:/var/lib/grafana
    tmpfs: [/tmp]
    networks: [outside]
    ports: ["127.0.0.1:3000:3000"]

networks:
  inside: {internal: true}
  store: {internal: true}
  outside: {}

volumes:
  store: {}
  prometheus: {}
  grafana: {}
