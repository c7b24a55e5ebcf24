# It needs an adapter, such as prometheus-adapter, that serves each pod's sinew_tick_load through
# the custom metrics API. Without one it only keeps minReplicas.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sinewd
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: sinewd}
  minReplicas: 3
  maxReplicas: 8 # The slots in haproxy.cfg.
  metrics:
    - type: Pods
      pods:
        metric: {name: sinew_tick_load}
        # Two servers can then take the scenes of a third, and stay under --max-load-percent.
        target: {type: AverageValue, averageValue: 500m}
  behavior:
    # Each server that goes makes its scenes move.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - {type: Pods, value: 1, periodSeconds: 120}
