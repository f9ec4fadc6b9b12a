apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-migrate
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: migrate
          image: example.com/shop/migrate:1.0.0
      {{- with .Values.migrations.job.tolerations }}
      tolerations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
