releases:
  - name: i
    chart: ./chart
    values:
      - fixed: true
