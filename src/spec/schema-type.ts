// Printed from schemas/tolerate.schema.json by: npx vitest run test/spec/schema-type --update

/**
 * What to do about a chart setting or an unknown resource that places pods made at run time: `name` it, which is the default, or `set` it where that can be proved.
 */
export type RunTimePods = 'name' | 'set';
/**
 * Named lists of tolerations, for `use`. One named like a built-in set shadows it, and an environment's replaces the spec's.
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
       * How long a pod stays after a NoExecute taint appears. Absent means for ever.
       */
      tolerationSeconds?: number | null;
    }
  | string;
/**
 * Groups of nodes, for `allowOn`, `runOn`, `prefer` and `tolerate schedule`. An environment may add one, or replace its labels or its taints.
 */
export type Pools = {
  [k: string]: Pool;
} | null;
/**
 * Nodes that are alike.
 */
export type Pool = {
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
 * `replace` empties the list so far; `merge`, the default, keeps it. Not inherited.
 */
export type Mode = 'merge' | 'replace';
/**
 * Drop entries. A key drops all that have it, and "" those without one. A string such as key=value:NoSchedule drops that entry alone.
 */
export type Remove = string[] | string | null;
/**
 * Add these sets: your own, or built-in ones (see `tolerate sets`).
 */
export type Use = string[] | string | null;
/**
 * Add the tolerations in these files, which hold a list, a `tolerations` key or Kubernetes objects. Or those of a kubespray variable.
 */
export type From =
  | (
      | {
          /**
           * The inventory: its folder, its hosts file or its group_vars.
           */
          kubespray: string;
          /**
           * Such as cilium_operator_tolerations. While it is unset, it has kubespray's default.
           */
          variable: string;
        }
      | string
    )[]
  | string
  | null;
/**
 * Tolerate the taints of these pools.
 */
export type AllowOn = string[] | string | null;
/**
 * Tolerate the taints of these pools, and run only on their nodes. `[]` undoes an earlier `runOn`. On a DaemonSet it acts as `allowOn`, unless its rule says `kind: DaemonSet` or an exact name.
 */
export type RunOn = string[] | string;
/**
 * Tolerate the taints of this pool, and have the scheduler favour its nodes. `[]` undoes an earlier `prefer`.
 */
export type Prefer = string[] | string;
/**
 * Node labels to select, merged key by key. `null` removes a key, the workload's own too.
 */
export type NodeSelector = {
  [k: string]: string | number | boolean | null;
} | null;
/**
 * Add these tolerations. `[]` adds nothing, and turns the `operator: Exists` default off.
 */
export type Tolerations = Toleration[] | string | null;
/**
 * Give the pods this priority class. The last one wins, and `""` means none.
 */
export type PriorityClassName = string;
/**
 * Leave these workloads alone. The last `skip` wins.
 */
export type Skip = boolean;
/**
 * One source, and the layer for its workloads.
 */
export type Component = {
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
   * A Flux HelmRelease. A string is its `path`.
   */
  flux?:
    | {
        /**
         * A file, or a folder with a kustomization, that holds the HelmRelease.
         */
        path: string;
        /**
         * Its name, or namespace/name, where there are several.
         */
        name?: string;
      }
    | string;
  /**
   * An Argo CD Application or ApplicationSet. A string is its `path`.
   */
  argocd?:
    | {
        /**
         * A file, or a folder with a kustomization, that holds it.
         */
        path: string;
        /**
         * Its name, where there are several.
         */
        name?: string;
      }
    | string;
  /**
   * A HelmChart of k3s or RKE2 with its HelmChartConfig, or a HelmChartConfig alone. A string is its `path`.
   */
  k3s?:
    | {
        /**
         * A file, or a folder with a kustomization, that holds it.
         */
        path: string;
        /**
         * Its name, where there are several.
         */
        name?: string;
      }
    | string;
  /**
   * A release of a helmfile. A string is its `path`.
   */
  helmfile?:
    | {
        /**
         * The helmfile.
         */
        path: string;
        /**
         * The name of the release, where there are several.
         */
        name?: string;
        /**
         * The helmfile environment.
         */
        environment?: string;
      }
    | string;
  /**
   * Pods that no file shows. An admission policy places them as they are made.
   */
  pods?: {
    /**
     * The namespaces of the pods, by their exact names.
     *
     * @minItems 1
     */
    namespaces: string[] | string;
    /**
     * Labels that a pod must have, all of them. Default: every pod of those namespaces.
     */
    labels?: {
      [k: string]: string | null;
    } | null;
    /**
     * The cluster's version, which decides the policy's API version. Default: 1.36 or later.
     */
    kubeVersion?: string;
  };
  /**
   * A folder of its own for generated files. `{environment}` stands for the name.
   */
  output?: string;
  /**
   * The form of the output. Default: `overlay` for kustomize and manifests, `values` for helm and helmfile, `component` for flux, argocd and k3s, `policy` for pods.
   */
  emit?: 'overlay' | 'component' | 'values' | 'in-place' | 'policy' | 'kyverno';
  runTimePods?: RunTimePods;
  /**
   * The kustomization that is really deployed, which `verify` builds. `{environment}` stands for the name.
   */
  via?: string;
  /**
   * The only environments in which it exists.
   */
  environments?: string[] | string | null;
  mode?: Mode;
  remove?: Remove;
  use?: Use;
  from?: From;
  allowOn?: AllowOn;
  runOn?: RunOn;
  prefer?: Prefer;
  nodeSelector?: NodeSelector;
  tolerations?: Tolerations;
  priorityClassName?: PriorityClassName;
  skip?: Skip;
  /**
   * Rules for some workloads, applied in order.
   */
  workloads?: Rule[] | null;
} | null;
/**
 * A Helm release. Beside `flux`, `argocd`, `k3s` or `helmfile` it overrides what is read from there. A string is its `chart`.
 */
export type Helm =
  | {
      /**
       * A folder, a .tgz, an oci:// reference, or a name beside `repo`.
       */
      chart?: string;
      /**
       * The URL of the chart repository.
       */
      repo?: string;
      /**
       * The version of a remote chart. Pin it: a range can move.
       */
      version?: string;
      /**
       * The release name. Default: the component's name.
       */
      release?: string;
      /**
       * The namespace of the release. Default: default.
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
       * Values paths that take tolerations. Without `chart`, these are all that is set.
       */
      paths?:
        | (
            | {
                /**
                 * The values path, such as controller.tolerations.
                 */
                path: string;
                /**
                 * How the setting is spelled: a list, a YAML or JSON string, taints joined by ";", or a list of taints.
                 */
                as?: 'list' | 'yaml' | 'json' | 'taints' | 'taint-list';
              }
            | string
          )[]
        | string
        | null;
      /**
       * Say that your deploy applies the patches in post-render/, so that their pods count as covered.
       */
      postRender?: boolean;
      /**
       * Values used only to render, standing in for secrets.
       */
      stubs?: {
        [k: string]: unknown;
      } | null;
    }
  | string;
/**
 * A layer for every component, and changes to some.
 */
export type Environment = {
  mode?: Mode;
  remove?: Remove;
  use?: Use;
  from?: From;
  allowOn?: AllowOn;
  runOn?: RunOn;
  prefer?: Prefer;
  nodeSelector?: NodeSelector;
  tolerations?: Tolerations;
  priorityClassName?: PriorityClassName;
  skip?: Skip;
  sets?: Sets;
  pools?: Pools;
  /**
   * Changes to components. `helm` is merged key by key with `values` appended; other sources replace.
   */
  components?: {
    [k: string]: Component;
  } | null;
} | null;

/**
 * Where each component may run. Every path is relative to this file.
 */
export interface Spec {
  /**
   * The format of this file. Absent means tolerate/v1.
   */
  apiVersion?: 'tolerate/v1';
  /**
   * The folder for generated files.
   */
  output?: string;
  /**
   * A folder of Handlebars templates that override the built-in ones by name.
   */
  templates?: string;
  runTimePods?: RunTimePods;
  sets?: Sets;
  pools?: Pools;
  /**
   * Custom resources that make pods, beside the built-in table.
   */
  kinds?: Kind[] | null;
  /**
   * Files, folders and globs of CRDs to learn kinds from, beside those that a component renders.
   */
  crds?: string[] | string | null;
  /**
   * Where to get charts and other Git repositories instead: for the start of an address, another address or a folder.
   */
  mirrors?: {
    [k: string]: string;
  } | null;
  /**
   * Paths and globs that `audit` and `init --update` leave alone.
   */
  ignore?: string[] | string | null;
  /**
   * Values for `${VAR}` placeholders, used only to render.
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
  nodeSelector?: NodeSelector;
  tolerations?: Tolerations;
  priorityClassName?: PriorityClassName;
  skip?: Skip;
  /**
   * The things to be placed, each with one source.
   */
  components?: {
    [k: string]: Component;
  } | null;
  /**
   * One output tree for each, and then none without.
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
   * Where it takes tolerations: `a.b`, `a[0]`, `a[*]` or `a["x.y"]`.
   *
   * @minItems 1
   */
  paths: string[] | string;
  /**
   * Where it takes a map of node labels, for `runOn`: one for each of `paths`, in order.
   */
  nodeSelectors?: string[] | string | null;
  /**
   * Where it takes a pod's `affinity`, for `prefer` and for `runOn` with several pools: one for each of `paths`, in order.
   */
  affinities?: string[] | string | null;
  /**
   * The list that its operator uses until it is given one.
   */
  defaults?: Toleration[] | null;
}
/**
 * A layer for some workloads.
 */
export interface Rule {
  /**
   * Which workloads. All conditions must hold.
   */
  match: {
    /**
     * The kind, such as Deployment. Takes `*` and `?`.
     */
    kind?: string;
    /**
     * The rendered name. Takes `*` and `?`.
     */
    name?: string;
    /**
     * The rendered namespace. Takes `*` and `?`.
     */
    namespace?: string;
    /**
     * Labels of the workload itself.
     */
    labels?: {
      [k: string]: string | null;
    } | null;
  };
  mode?: Mode;
  remove?: Remove;
  use?: Use;
  from?: From;
  allowOn?: AllowOn;
  runOn?: RunOn;
  prefer?: Prefer;
  nodeSelector?: NodeSelector;
  tolerations?: Tolerations;
  priorityClassName?: PriorityClassName;
  skip?: Skip;
}
