apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fleet-system
namePrefix: fleet-
resources:
  - manager.yaml
