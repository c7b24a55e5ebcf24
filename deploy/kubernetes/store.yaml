# Redis, in which a draining server leaves its scenes. There is one, since a replica that lags could
# hand a scene out twice. Matches play on while it restarts.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: sinew-store
spec:
  replicas: 1
  serviceName: sinew-store
  selector:
    matchLabels: {app.kubernetes.io/name: sinew-store}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sinew-store}
    spec:
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7.2
          command: [redis-server, /config/redis.conf, --dir, /data, --aclfile, /secrets/users.acl,
                    --tls-cert-file, /secrets/tls.crt, --tls-key-file, /secrets/tls.key]
          ports:
            - {name: redis, containerPort: 6379}
          # Past maxmemory, with room to rewrite its file.
          resources:
            requests: {cpu: 250m, memory: 3Gi}
            limits: {memory: 3Gi}
          startupProbe:
            tcpSocket: {port: redis}
            periodSeconds: 1
            failureThreshold: 60
          lifecycle:
            # It outlasts the drain of a server that is evicted with it.
            preStop:
              sleep: {seconds: 30}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /config, readOnly: true}
            - {name: secrets, mountPath: /secrets, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - name: config
          configMap: {name: sinew-store}
        - name: secrets
          secret: {secretName: sinew-store, defaultMode: 0440}
        - name: data
          persistentVolumeClaim: {claimName: sinew-store}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sinew-store
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: sinew-store
spec:
  # Servers must still reach it during its preStop.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: sinew-store}
  ports:
    - {name: redis, port: 6379}
