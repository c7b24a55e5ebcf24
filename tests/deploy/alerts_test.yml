# For `promtool test rules`. In each test, `bad` must raise the alert once it has lasted, and `good`,
# which is close to the line, must not.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: one ready server is enough, and servers that vanish are not ready
    interval: 1m
    input_series:
      - {series: 'sinew_ready{instance="bad"}', values: 0x20}
      - {series: 'sinew_ready{instance="good"}', values: 1x5 stale}
    alert_rule_test:
      - {alertname: SinewNoServerReady, eval_time: 5m}
      - alertname: SinewNoServerReady
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: No server is ready.}

  - name: one proxy down is a ticket, and both a page
    interval: 1m
    input_series:
      - {series: 'up{job="sinew-proxy",instance="bad"}', values: 0x20}
      - {series: 'up{job="sinew-proxy",instance="good"}', values: 1x5 0x15}
      - {series: 'up{job="other",instance="other"}', values: 0x20}
    alert_rule_test:
      - {alertname: SinewDown, eval_time: 1m}
      - alertname: SinewDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: ticket, job: sinew-proxy, instance: bad}
            exp_annotations: {summary: bad does not answer.}
      - {alertname: SinewNoProxyServing, eval_time: 5m}
      - alertname: SinewNoProxyServing
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: No proxy answers.}

  - name: a server on its own needs no proxy and no spare
    interval: 1m
    input_series:
      - {series: 'up{job="sinewd",instance="good"}', values: 1x20}
      - {series: 'sinew_ready{instance="good"}', values: 1x20}
      - {series: 'sinew_tick_load{instance="good"}', values: 0.5x20}
      - {series: 'sinew_limit{instance="good",limit="load_percent"}', values: 90x20}
    alert_rule_test:
      - {alertname: SinewNoProxyServing, eval_time: 20m}
      - {alertname: SinewNoSpareServer, eval_time: 20m}

  - name: a server on its own needs no spare after it has moved to another address
    interval: 1m
    input_series:
      - {series: 'sinew_ready{instance="before"}', values: 1x4 stale}
      - {series: 'sinew_ready{instance="good"}', values: _x5 1x25}
      - {series: 'sinew_tick_load{instance="good"}', values: _x5 0.5x25}
      - {series: 'sinew_limit{instance="good",limit="load_percent"}', values: _x5 90x25}
    alert_rule_test:
      - {alertname: SinewNoSpareServer, eval_time: 25m}

  - name: proxies that vanish serve nobody, until a new one comes
    interval: 1m
    input_series:
      - {series: 'up{job="sinew-proxy",instance="bad"}', values: 1x2 stale}
      - {series: 'up{job="sinew-proxy",instance="good"}', values: _x120 1x10}
    alert_rule_test:
      - alertname: SinewNoProxyServing
        eval_time: 119m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: No proxy answers.}
      - {alertname: SinewNoProxyServing, eval_time: 121m}

  - name: the last server has no spare when the others vanish, however light its load
    interval: 1m
    input_series:
      - {series: 'sinew_ready{instance="a"}', values: 1x120}
      - {series: 'sinew_ready{instance="b"}', values: 1x20 stale}
      - {series: 'sinew_tick_load{instance="a"}', values: 0.1x120}
      - {series: 'sinew_limit{instance="a",limit="load_percent"}', values: 90x120}
    alert_rule_test:
      - {alertname: SinewNoSpareServer, eval_time: 20m}
      - alertname: SinewNoSpareServer
        eval_time: 120m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations: {summary: "If a server were lost, the others could not take its scenes."}

  - name: a store that stays down, and not one that restarts or is turned off
    interval: 1m
    input_series:
      - {series: 'sinew_store_up{instance="bad"}', values: 1 0x10}
      - {series: 'sinew_store_up{instance="good"}', values: 1 1 0 1x8}
      - {series: 'sinew_store_up{instance="none"}', values: -1x10}
    alert_rule_test:
      - {alertname: SinewStoreDown, eval_time: 1m}
      - alertname: SinewStoreDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: bad}
            exp_annotations: {summary: "bad cannot write to its store, so a drain would lose scenes."}

  - name: a store that was full or slow once, and not one that restarted
    interval: 1m
    input_series:
      - {series: 'sinew_store_failures_total{instance="bad",reason="full"}', values: 0 1x30}
      - {series: 'sinew_store_failures_total{instance="bad",reason="slow"}', values: 0 1x30}
      - {series: 'sinew_store_failures_total{instance="good",reason="down"}', values: 0 1x30}
    alert_rule_test:
      - alertname: SinewStoreFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: bad, reason: full}
            exp_annotations: {summary: bad has found its store full.}
          - exp_labels: {severity: ticket, instance: bad, reason: slow}
            exp_annotations: {summary: bad has found its store slow.}
      - {alertname: SinewStoreFailing, eval_time: 20m}

  - name: one lost scene is a page
    interval: 1m
    input_series:
      - {series: 'sinew_scenes_lost_total{instance="bad"}', values: 0 1 stale}
      - {series: 'sinew_scenes_lost_total{instance="good"}', values: 3x20}
    alert_rule_test:
      - alertname: SinewScenesLost
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: page, instance: bad}
            exp_annotations: {summary: bad has lost scenes on their way through the store.}

  - name: a proxy that cannot reach its servers
    interval: 1m
    input_series:
      - {series: 'haproxy_backend_http_responses_total{instance="bad",proxy="place",code="5xx"}', values: 0+20x20}
      - {series: 'haproxy_backend_http_responses_total{instance="bad",proxy="follow",code="2xx"}', values: 0+80x20}
      - {series: 'haproxy_backend_http_responses_total{instance="good",proxy="place",code="5xx"}', values: 0+9x20}
      - {series: 'haproxy_backend_http_responses_total{instance="good",proxy="place",code="2xx"}', values: 0+91x20}
    alert_rule_test:
      - {alertname: SinewProxyFailing, eval_time: 3m}
      - alertname: SinewProxyFailing
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: page, instance: bad}
            exp_annotations: {summary: bad gets 20% of calls to no server.}

  - name: refusals that go on, and not one burst
    interval: 1m
    input_series:
      - {series: 'sinew_refusals_total{instance="bad",limit="scenes"}', values: 0+1x20}
      - {series: 'sinew_refusals_total{instance="good",limit="scenes"}', values: 0x5 500x15}
    alert_rule_test:
      - alertname: SinewRefusing
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page, instance: bad, limit: scenes}
            exp_annotations: {summary: bad keeps refusing calls at its limit scenes.}

  - name: two ticks in a hundred wait, and not one in two hundred
    interval: 1m
    input_series:
      - {series: 'sinew_queue_seconds_bucket{instance="bad",le="0.008"}', values: 0+980x20}
      - {series: 'sinew_queue_seconds_bucket{instance="bad",le="0.016"}', values: 0+1000x20}
      - {series: 'sinew_queue_seconds_bucket{instance="bad",le="+Inf"}', values: 0+1000x20}
      - {series: 'sinew_queue_seconds_bucket{instance="good",le="0.008"}', values: 0+995x20}
      - {series: 'sinew_queue_seconds_bucket{instance="good",le="0.016"}', values: 0+1000x20}
      - {series: 'sinew_queue_seconds_bucket{instance="good",le="+Inf"}', values: 0+1000x20}
    alert_rule_test:
      - {alertname: SinewTicksWaiting, eval_time: 4m}
      - alertname: SinewTicksWaiting
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page, instance: bad}
            exp_annotations: {summary: "Ticks wait over 8 ms for a thread on bad, at p99."}

  - name: a crash loop, and not an upgrade that was undone
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="sinewd",instance="bad"}', values: 1 2 3 4x10}
      - {series: 'process_start_time_seconds{job="sinewd",instance="good"}', values: 1 2 3x11}
    alert_rule_test:
      - alertname: SinewRestarting
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: ticket, job: sinewd, instance: bad}
            exp_annotations: {summary: bad has started 3 times in 30 minutes.}

  - name: load and memory are judged by each server's own limits
    interval: 1m
    input_series:
      - {series: 'sinew_tick_load{instance="bad"}', values: 0.48x20}
      - {series: 'sinew_tick_load{instance="good"}', values: 0.8x20}
      - {series: 'sinew_limit{instance="bad",limit="load_percent"}', values: 50x20}
      - {series: 'sinew_limit{instance="good",limit="load_percent"}', values: 90x20}
      - {series: 'sinew_memory_bytes{instance="bad"}', values: 750x20}
      - {series: 'sinew_memory_bytes{instance="good"}', values: 1380x20}
      - {series: 'sinew_limit{instance="bad",limit="memory_bytes"}', values: 1000x20}
      - {series: 'sinew_limit{instance="good",limit="memory_bytes"}', values: 2000x20}
    alert_rule_test:
      - {alertname: SinewLoadHigh, eval_time: 4m}
      - alertname: SinewLoadHigh
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: bad}
            exp_annotations: {summary: bad is at 96% of its limit on load.}
      - alertname: SinewMemoryHigh
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: bad}
            exp_annotations: {summary: bad is at 75% of its limit on memory.}

  - name: two servers have a spare at 0.44 each, and none at 0.46
    interval: 1m
    input_series:
      - {series: 'sinew_ready{instance="a"}', values: 1x40}
      - {series: 'sinew_ready{instance="b"}', values: 1x40}
      - {series: 'sinew_tick_load{instance="a"}', values: 0.44x19 0.46x20}
      - {series: 'sinew_tick_load{instance="b"}', values: 0.44x19 0.46x20}
      - {series: 'sinew_limit{instance="a",limit="load_percent"}', values: 90x40}
    alert_rule_test:
      - {alertname: SinewNoSpareServer, eval_time: 19m}
      - alertname: SinewNoSpareServer
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations: {summary: "If a server were lost, the others could not take its scenes."}

  - name: file descriptors
    interval: 1m
    input_series:
      - {series: 'process_open_fds{job="sinewd",instance="bad"}', values: 81x20}
      - {series: 'process_open_fds{job="sinewd",instance="good"}', values: 79x20}
      - {series: 'process_max_fds{job="sinewd",instance="bad"}', values: 100x20}
      - {series: 'process_max_fds{job="sinewd",instance="good"}', values: 100x20}
    alert_rule_test:
      - alertname: SinewFilesRunningOut
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: ticket, job: sinewd, instance: bad}
            exp_annotations: {summary: bad has 81% of its file descriptors open.}

  - name: a client with a revoked token, and not the odd mistake
    interval: 1m
    input_series:
      - {series: 'sinew_access_denied_total{instance="bad",reason="unauthenticated"}', values: 0+60x20}
      - {series: 'sinew_access_denied_total{instance="good",reason="read-only"}', values: 0+5x20}
    alert_rule_test:
      - alertname: SinewCallsDenied
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: bad, reason: unauthenticated}
            exp_annotations: {summary: bad keeps denying calls as unauthenticated.}

  - name: a certificate with 13 days left, and not one with 15 or a server without TLS
    interval: 1m
    input_series:
      - {series: 'sinew_tls_certificate_expiry_timestamp_seconds{instance="bad"}', values: 1123200x5}
      - {series: 'sinew_tls_certificate_expiry_timestamp_seconds{instance="good"}', values: 1296000x5}
      - {series: 'sinew_tls_certificate_expiry_timestamp_seconds{instance="plain"}', values: 0x5}
    alert_rule_test:
      - alertname: SinewCertificateExpiring
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: bad}
            exp_annotations: {summary: The certificate of bad has under 14 days left.}

  - name: a failed reload is reported for an hour
    interval: 1m
    input_series:
      - {series: 'sinew_reload_failures_total{instance="bad"}', values: 0 1x70}
      - {series: 'sinew_reload_failures_total{instance="good"}', values: 3x70}
    alert_rule_test:
      - alertname: SinewReloadFailed
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: bad}
            exp_annotations: {summary: bad could not load a changed certificate or token file.}
      - {alertname: SinewReloadFailed, eval_time: 65m}
