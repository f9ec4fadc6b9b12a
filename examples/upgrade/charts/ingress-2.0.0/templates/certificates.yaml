apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-certificates
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: certificates
          image: example.com/certificates:2.0.0
      {{- with .Values.certificates.tolerations }}
      tolerations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
