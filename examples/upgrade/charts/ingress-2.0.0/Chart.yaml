apiVersion: v2
name: ingress
version: 2.0.0
