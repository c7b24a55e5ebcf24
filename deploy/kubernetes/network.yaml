# Anybody may call the proxies. Metrics need no token, so only the namespace `monitoring` may read
# them. The cluster's network plugin must enforce policies for this to hold.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sinew
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [sinewd, sinew-proxy]}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 50050}]
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: sinew-proxy}
      ports: [{port: 50049}, {port: 50051}, {port: 9464}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 9463}, {port: 9464}]
---
# The store holds every tenant's scenes, so only the servers may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sinew-store
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: sinew-store}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: sinewd}
      ports: [{port: 6379}]
