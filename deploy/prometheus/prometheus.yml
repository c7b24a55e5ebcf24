global:
  scrape_interval: 5s
  evaluation_interval: 15s

# Alerts reach nobody until an `alerting` section names your Alertmanager.
rule_files: [alerts.yml]

scrape_configs:
  # Each target says which job it is: sinewd or sinew-proxy.
  - job_name: sinew
    file_sd_configs:
      - files: [targets.yml]
