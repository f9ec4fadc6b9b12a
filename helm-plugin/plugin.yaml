apiVersion: v1
type: postrenderer/v1
name: tolerate
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: node
      args: ['${HELM_PLUGIN_DIR}/post-render.cjs']
