apiVersion: v2
name: platform
version: 1.0.0
dependencies:
  - {name: api, version: 1.0.0}
  - {name: cache, version: 1.0.0, alias: sessions}
