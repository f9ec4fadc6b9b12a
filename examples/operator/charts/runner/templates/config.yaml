apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-config
data:
  job-tolerations: {{ toJson .Values.jobs.tolerations | quote }}
