apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: component, namespace: flux-system}
spec:
  path: ./apps/component # deployed
  sourceRef: {kind: GitRepository, name: flux-system}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: transformer, namespace: flux-system}
spec:
  path: ./apps/transformer # deployed
  sourceRef: {kind: GitRepository, name: flux-system}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: overlay, namespace: flux-system}
spec:
  path: ./generated/overlay # tolerate wires overlay ../generated/overlay: was ./apps/overlay # deployed
  sourceRef: {kind: GitRepository, name: flux-system}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: edited, namespace: flux-system}
spec:
  path: ./apps/edited # deployed
  sourceRef: {kind: GitRepository, name: flux-system}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: values, namespace: flux-system}
spec:
  path: ./apps/values # deployed
  sourceRef: {kind: GitRepository, name: flux-system}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: release, namespace: flux-system}
spec:
  path: ./apps/release # deployed
  sourceRef: {kind: GitRepository, name: flux-system}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: loose, namespace: flux-system}
spec:
  path: ./apps/loose # deployed
  sourceRef: {kind: GitRepository, name: flux-system}
  components: # tolerate wires component ../generated/loose
    - ../../generated/loose # tolerate wires component ../generated/loose: added this item
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: policies, namespace: flux-system}
spec:
  path: ./apps/policies # deployed
  sourceRef: {kind: GitRepository, name: flux-system}
