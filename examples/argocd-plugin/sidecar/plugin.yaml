# Renders a chart as Argo CD would, and gives every pod of it the tolerations of the spec.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: tolerate
spec:
  # Gets the chart's dependencies, unless they are committed.
  init:
    command: [bash, -euo, pipefail, -c]
    args:
      - |
        dependencies=$(helm dependency list --max-col-width 2000)
        grep -q 'missing[[:space:]]*$' <<<"$dependencies" || exit 0
        scratch=$(mktemp -d)
        trap 'rm -r "$scratch"' EXIT
        export HELM_REPOSITORY_CONFIG=$scratch/repositories.yaml HELM_REPOSITORY_CACHE=$scratch
        # helm follows Chart.lock only into repositories that were added.
        count=0
        while read -r url; do
          helm repo add "repository-$((count += 1))" "$url"
        done < <(grep -oE 'https?://[^[:space:]]+' <<<"$dependencies" | sort -u)
        helm dependency build

  # Without pipefail, a failure of helm would read as an empty chart, and Argo CD would prune all of it.
  generate:
    command: [bash, -euo, pipefail, -c]
    args:
      - |
        fail() { echo "tolerate plugin: $*" >&2; exit 1; }

        # This runs in the Application's folder of a copy of the repository.
        here=$(pwd -P)
        top=${here%"$(realpath -ms "/$ARGOCD_APP_SOURCE_PATH")"}
        # Like Argo CD, read nothing outside it: the copies of other repositories lie next to it.
        inside() {
          [[ $(realpath -m -- "$1") == "$top"/* ]] || fail "$1 is outside the repository"
        }

        for name in "${!PARAM_@}"; do
          [[ $name =~ ^PARAM_(SPEC|COMPONENT|ENV|RELEASENAME|VALUEFILES_[0-9]+)$ ]] ||
            fail "unknown parameter ${name#PARAM_}. There are spec, component, env and releaseName, which are strings, and the array valueFiles"
        done

        # The name of an Application outside Argo CD's own namespace starts with "<namespace>_".
        flags=("--name-template=${PARAM_RELEASENAME:-${ARGOCD_APP_NAME#*_}}" --include-crds)
        flags+=(${ARGOCD_APP_NAMESPACE:+"--namespace=$ARGOCD_APP_NAMESPACE"})
        flags+=(${KUBE_VERSION:+"--kube-version=$KUBE_VERSION"})
        flags+=(${KUBE_API_VERSIONS:+"--api-versions=$KUBE_API_VERSIONS"})
        for ((index = 0; ; index++)); do
          name=PARAM_VALUEFILES_$index
          [[ -v $name ]] || break
          inside "${!name}"
          # helm reads this flag as CSV, and would download a URL.
          file=$(realpath -m -- "${!name}")
          flags+=("--values=\"${file//\"/\"\"}\"")
        done

        spec=${PARAM_SPEC:-$top/tolerate.yaml}
        inside "$spec"
        helm template . "${flags[@]}" | tolerate inject "--spec=$spec" \
          ${PARAM_COMPONENT:+"--component=$PARAM_COMPONENT"} ${PARAM_ENV:+"--env=$PARAM_ENV"}

  # What Argo CD's web interface offers.
  parameters:
    static:
      - name: component
        tooltip: The component of the spec. Needed if it has several.
      - name: env
        tooltip: The environment of the spec. Needed if it has several.
      - name: spec
        tooltip: The spec, from the Application's path. By default, tolerate.yaml at the top of the repository.
      - name: valueFiles
        tooltip: Values files, from the Application's path.
        collectionType: array
      - name: releaseName
        tooltip: By default, the name of the Application.
