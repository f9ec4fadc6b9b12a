# Any file may be an input of the spec, a deleted one too, so the hooks always run and take no file names.
- id: tolerate-generate
  name: tolerate generate
  description: Write the tolerations of tolerate.yaml. The commit stops if a pod is not right, or a tracked file changes.
  entry: tolerate generate
  language: node
  pass_filenames: false
  always_run: true

- id: tolerate-check
  name: tolerate generate --check
  description: Fail if a pod is not right, or a generated file or an edit is stale or missing.
  entry: tolerate generate --check
  language: node
  pass_filenames: false
  always_run: true

- id: tolerate-verify
  name: tolerate verify
  description: Render with helm and kustomize, and fail if a pod is not right in the files as they are.
  entry: tolerate verify
  language: node
  pass_filenames: false
  always_run: true

- id: tolerate-audit
  name: tolerate audit
  description: Fail if the repository deploys a workload that no component of tolerate.yaml covers.
  entry: tolerate audit
  language: node
  pass_filenames: false
  always_run: true
