# For one cluster, whose servers are the job sinewd and whose proxies are the job sinew-proxy.
# `page` means that players are affected now, and `ticket` that they may be soon.
groups:
  - name: sinew
    rules:
      - alert: SinewNoServerReady
        expr: absent(sinew_ready == 1)
        for: 30s
        labels: {severity: page}
        annotations:
          summary: No server is ready.

      # A pod that is evicted is no longer scraped, and never reads 0. So this looks a day back to
      # see whether there should be a proxy.
      - alert: SinewNoProxyServing
        expr: count(last_over_time(up{job="sinew-proxy"}[1d])) unless count(up{job="sinew-proxy"} == 1)
        for: 30s
        labels: {severity: page}
        annotations:
          summary: No proxy answers.

      # Readiness is checked in plain HTTP, so it passes when a certificate is what fails.
      - alert: SinewProxyFailing
        expr: |
          sum by (instance) (rate(haproxy_backend_http_responses_total{proxy=~"place|follow",code="5xx"}[2m]))
            / sum by (instance) (rate(haproxy_backend_http_responses_total{proxy=~"place|follow"}[2m]))
            > 0.1
        for: 3m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} gets {{ $value | humanizePercentage }} of calls to no server."

      - alert: SinewRefusing
        expr: rate(sinew_refusals_total[2m]) > 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing calls at its limit {{ $labels.limit }}."

      # Half a tick at 60 Hz.
      - alert: SinewTicksWaiting
        expr: histogram_quantile(0.99, rate(sinew_queue_seconds_bucket[2m])) > 0.008
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "Ticks wait over 8 ms for a thread on {{ $labels.instance }}, at p99."

      # A server that loses scenes as it drains may exit before it is scraped. Its log and its exit
      # code always tell.
      - alert: SinewScenesLost
        expr: increase(sinew_scenes_lost_total[15m]) > 0
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} has lost scenes on their way through the store."

      - alert: SinewStoreDown
        expr: sinew_store_up == 0
        for: 1m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} cannot write to its store, so a drain would lose scenes."

      # The server's own small writes can pass between such failures.
      - alert: SinewStoreFailing
        expr: increase(sinew_store_failures_total{reason=~"slow|full"}[15m]) > 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} has found its store {{ $labels.reason }}."

      - alert: SinewDown
        expr: up{job=~"sinewd|sinew-proxy"} == 0
        for: 2m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: SinewRestarting
        expr: changes(process_start_time_seconds{job="sinewd"}[30m]) > 2
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} has started {{ $value }} times in 30 minutes."

      - alert: SinewLoadHigh
        expr: 100 * sinew_tick_load / ignoring (limit) sinew_limit{limit="load_percent"} > 0.9
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} is at {{ $value | humanizePercentage }} of its limit on load."

      # It takes the servers to be of one size. The last server of several has no spare for any load,
      # but one that has been alone for a day is meant to be.
      - alert: SinewNoSpareServer
        expr: |
          100 * sum(sinew_tick_load) / (count(sinew_ready == 1) - 1)
            > min(sinew_limit{limit="load_percent"})
          and max_over_time(count(up{job="sinewd"} or on (instance) sinew_ready)[1d:1m]) > 1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: If a server were lost, the others could not take its scenes.

      # New scenes are refused from 80%.
      - alert: SinewMemoryHigh
        expr: sinew_memory_bytes / ignoring (limit) sinew_limit{limit="memory_bytes"} > 0.7
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} is at {{ $value | humanizePercentage }} of its limit on memory."

      - alert: SinewFilesRunningOut
        expr: process_open_fds{job="sinewd"} / process_max_fds > 0.8
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} has {{ $value | humanizePercentage }} of its file descriptors open."

      - alert: SinewCallsDenied
        expr: rate(sinew_access_denied_total[5m]) > 0.1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} keeps denying calls as {{ $labels.reason }}."

      - alert: SinewCertificateExpiring
        expr: (sinew_tls_certificate_expiry_timestamp_seconds > 0) - time() < 14 * 86400
        labels: {severity: ticket}
        annotations:
          summary: "The certificate of {{ $labels.instance }} has under 14 days left."

      - alert: SinewReloadFailed
        expr: increase(sinew_reload_failures_total[1h]) > 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} could not load a changed certificate or token file."
