# Build it with the standalone file beside this one. Use the tag of your Argo CD, which has the helm that it uses.
FROM quay.io/argoproj/argocd:v3.5.1
COPY tolerate /usr/local/bin/tolerate
COPY plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
