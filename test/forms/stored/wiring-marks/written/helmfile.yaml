releases:
  - name: i
    chart: ./chart
    values:
      - fixed: true
      - generated/helmfile/values.yaml # tolerate wires values generated/helmfile: added this item
    postRenderer: tolerate # tolerate wires values generated/helmfile/post-render: added this key
    postRendererArgs: # tolerate wires values generated/helmfile/post-render: added this key
      - inject # tolerate wires values generated/helmfile/post-render: added this item
      - --spec=tolerate.yaml # tolerate wires values generated/helmfile/post-render: added this item
      - --component=helmfile # tolerate wires values generated/helmfile/post-render: added this item
