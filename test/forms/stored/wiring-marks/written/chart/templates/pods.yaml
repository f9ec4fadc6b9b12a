apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: app
          image: app
      {{- with .Values.web.tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
      {{- with .Values.web.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vault
spec:
  template:
    spec:
      containers:
        - name: app
          image: app
      {{- with .Values.vault.tolerations }}
      tolerations: {{- tpl . $ | nindent 8 }}
      {{- end }}
{{- range .Values.workers }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .name }}
spec:
  template:
    spec:
      containers:
        - name: app
          image: app
      {{- with .tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
{{- end }}
{{- if .Values.fixed }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fixed
spec:
  template:
    spec:
      containers:
        - name: app
          image: app
{{- end }}
