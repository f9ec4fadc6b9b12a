kube_network_plugin: cilium
kube_service_addresses: 10.96.0.0/16

# While this is unset, the operator gets `- operator: Exists`.
# cilium_operator_tolerations:
#   - key: node-role.kubernetes.io/control-plane
#     effect: NoSchedule
