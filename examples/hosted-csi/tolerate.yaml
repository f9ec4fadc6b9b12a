# A CSI controller keeps its own tolerations, and gains those of the control plane that hosts it.
components:
  disk-csi:
    manifests: [controller.yaml]
    from: [hosted-control-plane.yaml]
