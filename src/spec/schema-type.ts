// Printed from schemas/tolerate.schema.json by: npx vitest run test/spec/schema-type --update

/**
 * What to do about chart settings and unknown resources from which an operator makes pods. `set`, the default, sets their tolerations where the result can be checked. `name` only reports them, as not checked.
 */
export type RunTimePods = 'name' | 'set';
/**
 * Named lists of tolerations, which you add with `use`. A set replaces a built-in one of the same name, and an environment's set replaces the one at the top of the spec.
 */
export type Sets = {
  [k: string]: Toleration[] | string | null;
} | null;
/**
 * A Kubernetes toleration, or a string: `key=value:Effect`, `key:Effect`, or `:*` for every effect.
 */
export type Toleration =
  | {
      /**
       * The key of the taint. Leave it out, with `operator: Exists`, to match every key.
       */
      key?: string | null;
      /**
       * `Equal`, the default, compares the value; `Exists` matches any value.
       */
      operator?: string | null;
      /**
       * The value of the taint, read as the string that was typed.
       */
      value?: string | number | boolean | null;
      /**
       * NoSchedule, PreferNoSchedule or NoExecute. Leave it out to match all three.
       */
      effect?: string | null;
      /**
       * For how many seconds a pod stays after a NoExecute taint appears. Leave it out, and the pod stays for ever.
       */
      tolerationSeconds?: number | null;
    }
  | string;
/**
 * Groups of nodes by name, for `allowOn`, `runOn`, `prefer` and `tolerate schedule`. An environment may add a pool, or replace the labels or the taints of one.
 */
export type Pools = {
  [k: string]: Pool;
} | null;
/**
 * A group of nodes that have the same labels and taints.
 */
export type Pool = {
  /**
   * A file that defines a pool of this name, such as a Karpenter NodePool.
   */
  from?: string;
  /**
   * Labels that its nodes have. `runOn` selects by all of them.
   */
  labels?: {
    [k: string]: string | null;
  } | null;
  /**
   * Taints that its nodes have.
   */
  taints?: Taint[] | string | null;
} | null;
/**
 * A taint: `key=value:Effect`, `key:Effect`, or its fields.
 */
export type Taint =
  | {
      /**
       * The key of the taint.
       */
      key?: string;
      /**
       * The value of the taint.
       */
      value?: string | number | boolean | null;
      /**
       * NoSchedule, PreferNoSchedule or NoExecute.
       */
      effect?: string | null;
    }
  | string;
/**
 * What a command, a script or another repository hands to a cluster. `{environment}` works in its paths.
 */
export type Deploy = Entry[] | null;
/**
 * A Helm chart with its values. A string is short for `chart`. Beside `flux`, `argocd`, `k3s` or `helmfile`, these keys override what is read from there.
 */
export type Helm =
  | {
      /**
       * The chart: a folder, a .tgz, an oci:// reference, ALIAS/NAME, or its name in `repo`.
       */
      chart?: string;
      /**
       * The URL of the chart repository.
       */
      repo?: string;
      /**
       * The version of a remote chart. Give an exact one, since with a range the chart can change without a commit.
       */
      version?: string;
      /**
       * The release name. The default is the component's name.
       */
      release?: string;
      /**
       * The namespace of the release. The default is `default`.
       */
      namespace?: string;
      /**
       * Your values files, in the order that helm gets them.
       */
      values?: string[] | string | null;
      /**
       * The Kubernetes version that the chart sees.
       */
      kubeVersion?: string;
      /**
       * Extra API versions that the chart sees, such as monitoring.coreos.com/v1.
       */
      apiVersions?: string[] | string | null;
      /**
       * Values that take tolerations, such as controller.tolerations. With `chart`, tolerate finds them by itself and tries these first. Without it, only these are set, and no pod is checked.
       */
      paths?:
        | (
            | {
                /**
                 * The values path, such as controller.tolerations.
                 */
                path: string;
                /**
                 * The format that the chart expects: a list, a YAML or JSON string, taints joined by ";", or a list of taints.
                 */
                as?: 'list' | 'yaml' | 'json' | 'taints' | 'taint-list';
              }
            | string
          )[]
        | string
        | null;
      /**
       * Set this once you deploy with a post-renderer. `verify` then applies the patches in post-render/ to the pods that no value reaches.
       */
      postRender?: boolean;
      /**
       * Stand-ins for secret values that the chart requires. They are used only to render, and are never written out.
       */
      stubs?: {
        [k: string]: unknown;
      } | null;
    }
  | string;
/**
 * `merge`, the default, keeps the tolerations that a workload has so far. `replace` first drops them all, including the workload's own. Later layers of the spec do not inherit the mode.
 */
export type Mode = 'merge' | 'replace';
/**
 * Take tolerations away. A key removes every entry with that key, and "" every entry without one. A string such as key=value:NoSchedule removes that entry alone.
 */
export type Remove = string[] | string | null;
/**
 * Add the tolerations of these sets. Define your own under `sets`, or run `tolerate sets` to see the built-in ones.
 */
export type Use = string[] | string | null;
/**
 * Add the tolerations from these files or kubespray variables. A file may hold a list, a `tolerations` key or Kubernetes objects.
 */
export type From =
  | (
      | {
          /**
           * The inventory: its folder, its hosts file or its group_vars.
           */
          kubespray: string;
          /**
           * The variable, such as cilium_operator_tolerations. If the inventory does not set it, kubespray's default is used.
           */
          variable: string;
        }
      | string
    )[]
  | string
  | null;
/**
 * Tolerate the taints of these pools, so that the pods may run there as well as elsewhere.
 */
export type AllowOn = string[] | string | null;
/**
 * Tolerate the taints of these pools, and run only on their nodes. `[]` undoes an earlier `runOn`. A DaemonSet gets only the tolerations, unless a rule under `workloads` matches it by `kind: DaemonSet` or by its exact name.
 */
export type RunOn = string[] | string;
/**
 * Tolerate the taints of this pool, and have the scheduler favour its nodes. `[]` undoes an earlier `prefer`.
 */
export type Prefer = string[] | string;
/**
 * Keep the pods off these pools, also those of a DaemonSet. `[]` undoes an earlier `avoid`.
 */
export type Avoid = string[] | string;
/**
 * Set these keys of the node selector, and keep the others. The value `null` removes a key, even one that the workload has itself.
 */
export type NodeSelector = {
  [k: string]: string | number | boolean | null;
} | null;
/**
 * Add these tolerations. Write `[]` to add nothing: a component for which the spec asks nothing at all gets `operator: Exists`.
 */
export type Tolerations = Toleration[] | string | null;
/**
 * Give the pods this priority class, in place of any that they have. `""` leaves them without one. A later layer of the spec overrides an earlier one.
 */
export type PriorityClassName = string;
/**
 * Leave these workloads unchanged. A later layer of the spec can undo this with `skip: false`.
 */
export type Skip = boolean;
/**
 * Some of what you deploy. It has exactly one source, such as `select`, `helm` or `kustomize`, which says where its workloads are described.
 */
export type Component = {
  /**
   * Takes every workload and release that the repository deploys and that meets these conditions, now or later. Write `all`, the conditions, or a list of which any will do.
   *
   * @minItems 1
   */
  select?:
    | {
        /**
         * The file that describes the unit, or a folder above it. A glob, or a list of them.
         *
         * @minItems 1
         */
        path?: string[] | string;
        /**
         * The namespace in which its pods run. `*` and `?` are wildcards.
         *
         * @minItems 1
         */
        namespace?: string[] | string;
        /**
         * The name of the workload, the release or the Application. `*` and `?` are wildcards.
         *
         * @minItems 1
         */
        name?: string[] | string;
        /**
         * Its kind, such as Deployment or HelmRelease. `*` and `?` are wildcards.
         *
         * @minItems 1
         */
        kind?: string[] | string;
        /**
         * Labels of the object that describes the unit, and not of its pods.
         */
        labels?: {
          [k: string]: string | null;
        };
        /**
         * The clusters that it is deployed in. `*` and `?` are wildcards.
         *
         * @minItems 1
         */
        cluster?: string[] | string;
      }
    | Conditions[]
    | string;
  helm?: Helm;
  /**
   * A folder with a kustomization.
   */
  kustomize?: string;
  /**
   * Files, folders or globs of Kubernetes objects.
   */
  manifests?: string[] | string | null;
  /**
   * A Flux HelmRelease. A string is short for `path`.
   */
  flux?:
    | {
        /**
         * A file, or a folder with a kustomization, that holds the HelmRelease.
         */
        path: string;
        /**
         * Its name or namespace/name, if `path` holds several.
         */
        name?: string;
      }
    | string;
  /**
   * An Argo CD Application or ApplicationSet that installs a chart. A string is short for `path`.
   */
  argocd?:
    | {
        /**
         * A file, or a folder with a kustomization, that holds it.
         */
        path: string;
        /**
         * Its name or namespace/name, if `path` holds several.
         */
        name?: string;
      }
    | string;
  /**
   * A HelmChart of k3s or RKE2 with its HelmChartConfig, or a HelmChartConfig alone. A string is short for `path`.
   */
  k3s?:
    | {
        /**
         * A file, or a folder with a kustomization, that holds it.
         */
        path: string;
        /**
         * Its name or namespace/name, if `path` holds several.
         */
        name?: string;
      }
    | string;
  /**
   * One resource of a Terraform or OpenTofu plan. To take all of them, list the plan under `deploy`.
   */
  terraform?: {
    /**
     * What `show -json` prints for the plan.
     */
    path: string;
    /**
     * The address of the resource.
     */
    name: string;
  };
  /**
   * An eksctl ClusterConfig, whose add-ons are edited in place.
   */
  eksctl?: string;
  /**
   * A kubespray inventory. The variables of its enabled add-ons are edited in place.
   */
  kubespray?: string;
  /**
   * A release of a helmfile. A string is short for `path`.
   */
  helmfile?:
    | {
        /**
         * The helmfile, its folder, or a helmfile.d folder.
         */
        path: string;
        /**
         * The name of the release, if the helmfile has several.
         */
        name?: string;
        /**
         * The helmfile environment. The default is `default`.
         */
        environment?: string;
      }
    | string;
  /**
   * Pods that are in no file, such as those of CI jobs. tolerate writes an admission policy, which changes them as they are created.
   */
  pods?: {
    /**
     * The namespaces of the pods. A `*` stands for any text.
     *
     * @minItems 1
     */
    namespaces: string[] | string;
    /**
     * Chooses the pods that have all these labels. Without it, every pod in those namespaces is chosen.
     */
    labels?: {
      [k: string]: string | null;
    } | null;
    /**
     * The cluster's version, which decides the policy's API version. Without it, 1.36 or later is assumed.
     */
    kubeVersion?: string;
  };
  /**
   * A folder for the generated files of this component alone. `{environment}` stands for the environment's name.
   */
  output?: string;
  /**
   * What to write: a Kustomize overlay, Component or transformer, a values file, edits to your own files, or an admission policy. `auto` takes the first of these that is right where it is deployed. The default is `auto` for select, `overlay` for kustomize and manifests, `values` for helm and helmfile, `component` for flux, argocd and k3s, and `policy` for pods.
   */
  emit?: 'auto' | 'overlay' | 'component' | 'transformer' | 'values' | 'in-place' | 'policy' | 'kyverno';
  runTimePods?: RunTimePods;
  /**
   * The kustomization that you really deploy, for `verify` to build. `{environment}` stands for the environment's name.
   */
  via?: string;
  /**
   * Limits the component to these environments.
   */
  environments?: string[] | string | null;
  mode?: Mode;
  remove?: Remove;
  use?: Use;
  from?: From;
  allowOn?: AllowOn;
  runOn?: RunOn;
  prefer?: Prefer;
  avoid?: Avoid;
  nodeSelector?: NodeSelector;
  tolerations?: Tolerations;
  priorityClassName?: PriorityClassName;
  skip?: Skip;
  /**
   * Rules for some of the component's workloads. They apply in order, after everything else in the spec.
   */
  workloads?: Rule[] | null;
} | null;
/**
 * One environment. Its keys apply to every component, and `components` changes single ones.
 */
export type Environment = {
  mode?: Mode;
  remove?: Remove;
  use?: Use;
  from?: From;
  allowOn?: AllowOn;
  runOn?: RunOn;
  prefer?: Prefer;
  avoid?: Avoid;
  nodeSelector?: NodeSelector;
  tolerations?: Tolerations;
  priorityClassName?: PriorityClassName;
  skip?: Skip;
  sets?: Sets;
  pools?: Pools;
  deploy?: Deploy;
  /**
   * Changes to components in this environment. A source replaces the component's own, but `helm` is merged key by key, and its `values` files follow those of the component.
   */
  components?: {
    [k: string]: Component;
  } | null;
} | null;

/**
 * Says where your workloads are described, and which tolerations they should have. Every path is relative to this file.
 */
export interface Spec {
  /**
   * The format of this file. It is optional, and the only one is tolerate/v1.
   */
  apiVersion?: 'tolerate/v1';
  /**
   * With `metadata`, lets Flux pass over this file where it lies in a folder that Flux deploys whole.
   */
  kind?: 'TolerateSpec';
  /**
   * A name, and the annotation `config.kubernetes.io/local-config`. See `kind`.
   */
  metadata?: {
    [k: string]: unknown;
  };
  /**
   * The folder for generated files.
   */
  output?: string;
  /**
   * A folder of Handlebars templates that change the layout of generated files. Each replaces the built-in template of the same name.
   */
  templates?: string;
  runTimePods?: RunTimePods;
  sets?: Sets;
  pools?: Pools;
  /**
   * Custom resources that make pods and that tolerate does not know, each with the places where it takes tolerations.
   */
  kinds?: Kind[] | null;
  /**
   * Files, folders and globs of CRDs, from which tolerate learns where a custom resource takes tolerations. CRDs that a component renders itself need not be listed.
   */
  crds?: string[] | string | null;
  /**
   * Other places to get charts and Git repositories from. Each key is the start of an address, and its value is the address or the folder to use instead.
   */
  mirrors?: {
    [k: string]: string;
  } | null;
  deploy?: Deploy;
  /**
   * Paths and globs that `select`, `audit` and `init --update` leave alone.
   */
  ignore?: string[] | string | null;
  /**
   * Doubts, unreached pods and notices that you have looked into. A known loss or a broken build cannot be accepted.
   */
  accept?: Acceptance[] | null;
  /**
   * Values for Flux's `${VAR}` placeholders and for parameters of an ApplicationSet. They are used only to render, and are never written out.
   */
  vars?: {
    [k: string]: string | null;
  } | null;
  mode?: Mode;
  remove?: Remove;
  use?: Use;
  from?: From;
  allowOn?: AllowOn;
  runOn?: RunOn;
  prefer?: Prefer;
  avoid?: Avoid;
  nodeSelector?: NodeSelector;
  tolerations?: Tolerations;
  priorityClassName?: PriorityClassName;
  skip?: Skip;
  /**
   * The things that you deploy, such as apps and charts, by name.
   */
  components?: {
    [k: string]: Component;
  } | null;
  /**
   * Clusters or stages that differ, by name. Each component is then generated once for each, in generated/<environment>/<component>.
   */
  environments?: {
    [k: string]: Environment;
  } | null;
}
/**
 * A custom resource that makes pods.
 */
export interface Kind {
  /**
   * Its API group, without the version.
   */
  group: string;
  /**
   * Its kind.
   */
  kind: string;
  /**
   * The paths at which it takes tolerations. Write `a.b`, `a[0]` or `a["x.y"]`, or `a[*]` for each item of a list or a map.
   *
   * @minItems 1
   */
  paths: string[] | string;
  /**
   * The paths at which it takes a map of node labels, one for each of `paths`, in order. `nodeSelector` and `runOn` need them.
   */
  nodeSelectors?: string[] | string | null;
  /**
   * The paths at which it takes a pod's `affinity`, one for each of `paths`, in order. `prefer`, and `runOn` with several pools, need them.
   */
  affinities?: string[] | string | null;
  /**
   * Whether its operator makes a DaemonSet of each of these pod specs. `runOn` and `nodeSelector` then leave them on every node.
   */
  daemon?: boolean;
  /**
   * The tolerations that its operator uses while the resource has none. They are written first, so that they are not lost.
   */
  defaults?: Toleration[] | null;
}
/**
 * One thing that a cluster is handed. It has exactly one of these keys.
 */
export interface Entry {
  /**
   * A folder with a kustomization, as in `kubectl apply -k`.
   */
  kustomize?: string;
  /**
   * Files, folders or globs of Kubernetes objects, as in `kubectl apply -f`.
   *
   * @minItems 1
   */
  manifests?: string[] | string;
  helm?: Helm;
  /**
   * What `terraform show -json` or `tofu show -json` prints for a plan.
   */
  terraform?: string;
}
/**
 * Something that no longer fails or prints. Its rows read `accepted`.
 */
export interface Acceptance {
  /**
   * The code of a doubt, an unreached pod or a notice.
   */
  code: string;
  match?: Match;
  /**
   * Only where the message's file, the workload's file or the component's source matches this glob.
   */
  path?: string;
  /**
   * Only for the components whose name, as messages print it, matches this glob.
   */
  component?: string;
  /**
   * Why this is safe, for the next reader.
   */
  because: string;
}
/**
 * Chooses the workloads that meet all of these conditions.
 */
export interface Match {
  /**
   * The kind, such as Deployment. `*` and `?` are wildcards.
   */
  kind?: string;
  /**
   * The name, with any prefix that Helm or Kustomize adds. `*` and `?` are wildcards.
   */
  name?: string;
  /**
   * The namespace, as Helm or Kustomize renders it. `*` and `?` are wildcards.
   */
  namespace?: string;
  /**
   * Labels of the workload itself, and not of its pods.
   */
  labels?: {
    [k: string]: string | null;
  } | null;
}
/**
 * Takes the units that meet all of these conditions.
 */
export interface Conditions {
  /**
   * The file that describes the unit, or a folder above it. A glob, or a list of them.
   *
   * @minItems 1
   */
  path?: string[] | string;
  /**
   * The namespace in which its pods run. `*` and `?` are wildcards.
   *
   * @minItems 1
   */
  namespace?: string[] | string;
  /**
   * The name of the workload, the release or the Application. `*` and `?` are wildcards.
   *
   * @minItems 1
   */
  name?: string[] | string;
  /**
   * Its kind, such as Deployment or HelmRelease. `*` and `?` are wildcards.
   *
   * @minItems 1
   */
  kind?: string[] | string;
  /**
   * Labels of the object that describes the unit, and not of its pods.
   */
  labels?: {
    [k: string]: string | null;
  };
  /**
   * The clusters that it is deployed in. `*` and `?` are wildcards.
   *
   * @minItems 1
   */
  cluster?: string[] | string;
}
/**
 * A rule, which applies only to the workloads that its `match` chooses.
 */
export interface Rule {
  match: Match1;
  mode?: Mode;
  remove?: Remove;
  use?: Use;
  from?: From;
  allowOn?: AllowOn;
  runOn?: RunOn;
  prefer?: Prefer;
  avoid?: Avoid;
  nodeSelector?: NodeSelector;
  tolerations?: Tolerations;
  priorityClassName?: PriorityClassName;
  skip?: Skip;
}
/**
 * Chooses the workloads that meet all of these conditions.
 */
export interface Match1 {
  /**
   * The kind, such as Deployment. `*` and `?` are wildcards.
   */
  kind?: string;
  /**
   * The name, with any prefix that Helm or Kustomize adds. `*` and `?` are wildcards.
   */
  name?: string;
  /**
   * The namespace, as Helm or Kustomize renders it. `*` and `?` are wildcards.
   */
  namespace?: string;
  /**
   * Labels of the workload itself, and not of its pods.
   */
  labels?: {
    [k: string]: string | null;
  } | null;
}
