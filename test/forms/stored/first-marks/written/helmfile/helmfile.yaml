releases:
  - name: plain
    chart: ../chart
  - name: edited
    chart: ../chart
    values: [../in-place/helmfile-values.yaml]
