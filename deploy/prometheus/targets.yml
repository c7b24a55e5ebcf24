# The services of compose.yaml. Prometheus reads this file again when it changes.
- labels: {job: sinewd}
  targets: ["sinewd-1:9464", "sinewd-2:9464", "sinewd-3:9464"]
- labels: {job: sinew-proxy}
  targets: ["proxy:9463"]
