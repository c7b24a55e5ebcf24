# For `kubectl apply -k deploy`, on Kubernetes 1.31 or later. docs/operations.md describes it.
# It is not in kubernetes/, since kustomize reads no file above its own folder.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sinew
resources:
  - kubernetes/namespace.yaml
  - kubernetes/store.yaml
  - kubernetes/sinewd.yaml
  - kubernetes/autoscaler.yaml
  - kubernetes/proxy.yaml
  - kubernetes/network.yaml
configMapGenerator:
  - name: sinew-proxy
    files: [haproxy/haproxy.cfg]
  - name: sinew-store
    files: [redis/redis.conf]
images:
  # Set newName to where you pushed the image.
  - {name: sinewd, newName: sinewd, newTag: 0.2.0}
