apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../apps/shop
components:
  - ../../generated/shop # written by `tolerate generate`
