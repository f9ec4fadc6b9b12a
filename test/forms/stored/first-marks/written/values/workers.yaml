workers:
  - name: one
  - name: two
