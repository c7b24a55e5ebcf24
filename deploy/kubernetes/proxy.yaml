# Two proxies that share their table of scenes. Clients call the service `sinew`.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: sinew-proxy
spec:
  replicas: 2
  ordinals: {start: 1}
  serviceName: sinew
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: sinew-proxy}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sinew-proxy}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9463"}
    spec:
      terminationGracePeriodSeconds: 35 # Past preStop and hard-stop-after.
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        runAsGroup: 99
        fsGroup: 99
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: sinew-proxy}
      containers:
        - name: haproxy
          image: haproxy:2.6
          command:
            - sh
            - -c
            - |
              for slot in 1 2 3 4 5 6 7 8; do
                export "SINEW_SERVER_$slot=sinewd-$slot.sinewd.$NAMESPACE.svc.cluster.local:50051"
              done
              export "SINEW_PEER_OTHER=sinew-proxy-$((3 - SINEW_PEER)):50049"
              exec haproxy -W -db -f /config/haproxy.cfg
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: SINEW_PEER
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}
            - {name: SINEW_BIND, value: "0.0.0.0:50050"}
            - {name: SINEW_PEER_BIND, value: "0.0.0.0:50049"}
            - {name: SINEW_PROXY_METRICS, value: "0.0.0.0:9463"}
            - {name: SINEW_RESOLVE, value: "true"}
            - {name: SINEW_BIND_CERT, value: /secrets/tls.crt}
            - {name: SINEW_PROXY_CERT, value: /secrets/tls.crt}
            - {name: SINEW_SERVER_CA, value: /secrets/ca.crt}
          ports:
            - {name: grpc, containerPort: 50050}
            - {name: peer, containerPort: 50049}
            - {name: metrics, containerPort: 9463}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            # A new proxy must have learnt the table before it serves, and before the other goes.
            initialDelaySeconds: 15
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # New connections come until every node has heard that this pod is going.
            preStop:
              sleep: {seconds: 5}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /config, readOnly: true}
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - name: config
          configMap: {name: sinew-proxy}
        - name: secrets
          secret: {secretName: sinew-proxy, defaultMode: 0440}
---
apiVersion: v1
kind: Service
metadata:
  name: sinew
spec:
  selector: {app.kubernetes.io/name: sinew-proxy}
  ports:
    - {name: grpc, port: 50050}
---
# HAProxy looks its peer up only once, so each needs an address that outlives its pod.
apiVersion: v1
kind: Service
metadata:
  name: sinew-proxy-1
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: sinew-proxy-1}
  ports:
    - {name: peer, port: 50049}
---
apiVersion: v1
kind: Service
metadata:
  name: sinew-proxy-2
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: sinew-proxy-2}
  ports:
    - {name: peer, port: 50049}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sinew-proxy
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: sinew-proxy}
