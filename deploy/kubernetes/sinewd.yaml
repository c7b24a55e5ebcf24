# A StatefulSet for its fixed names, on which the proxies' slots depend. Its store is Redis.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: sinewd
spec:
  # The autoscaler sets `replicas`.
  serviceName: sinewd
  ordinals: {start: 1}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: sinewd}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sinewd}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      terminationGracePeriodSeconds: 30 # Past --drain-grace-seconds.
      automountServiceAccountToken: false
      enableServiceLinks: false # They would be SINEWD_ variables.
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: sinewd}
      containers:
        - name: sinewd
          image: sinewd
          env:
            - {name: SINEWD_TLS_CERT, value: /secrets/tls.crt}
            - {name: SINEWD_TLS_KEY, value: /secrets/tls.key}
            - {name: SINEWD_TLS_CLIENT_CA, value: /secrets/ca.crt}
            - {name: SINEWD_TOKENS, value: /secrets/tokens}
            - {name: SINEWD_REQUIRE_SCENE_HEADER, value: "true"}
            - {name: SINEWD_STORE, value: "rediss://sinew-store:6379"}
            - {name: SINEWD_STORE_PASSWORD_FILE, value: /secrets/store-password}
            - {name: SINEWD_STORE_TLS_CA, value: /secrets/ca.crt}
            - name: SINEWD_THREADS
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9464}
          # No limit on CPU: a throttled server would stand still for several ticks.
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 2Gi}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            # The proxies, which make their own checks, must have found a new server before the next
            # one drains. minReadySeconds would not hold back an eviction, nor before Kubernetes 1.34
            # the rollout of a Parallel set.
            initialDelaySeconds: 45
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: sinewd, defaultMode: 0440}
---
apiVersion: v1
kind: Service
metadata:
  name: sinewd
spec:
  clusterIP: None
  # A draining server keeps its name, so that calls can follow their scenes to it.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: sinewd}
  ports:
    - {name: grpc, port: 50051}
    - {name: metrics, port: 9464}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sinewd
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: sinewd}
