apiVersion: local.storage.openshift.io/v1
kind: LocalVolume
metadata:
  name: scratch-nvme
  namespace: storage
spec:
  storageClassDevices:
    - storageClassName: scratch
      volumeMode: Block
      devicePaths: [/dev/disk/by-id/nvme-scratch-0]
