apiVersion: 1
providers:
  - name: sinew
    type: file
    options: {path: /etc/grafana/provisioning/dashboards}
