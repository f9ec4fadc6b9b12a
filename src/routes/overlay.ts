import { dirname } from 'node:path';
import { shellLine } from '../diagnostics/format.js';
import { Layout } from '../forms/layout.js';
import { flagWords } from '../io/kustomize.js';
import { ancestorsOf, isWithin, physicalPath, posixRelative, showPath, wayFrom } from '../io/paths.js';
import { getAt, listAt } from '../kube/path.js';
import type { Deployer } from '../repo/deployer.js';
import { repositoryOf } from '../repo/deployers.js';
import { isOurFolder } from '../repo/generated.js';
import type { Job, Route, Takers } from '../repo/job.js';
import { type Kustomization, kustomizationIn, readKustomization } from '../repo/kustomization.js';
import { treeOf } from '../repo/tree.js';
import { applyByHand, byHand, intoObject, kustomizationFileOf, type Wiring } from '../repo/wiring.js';
import { printFlow } from '../yaml/print.js';
import { byDeployer, deployersIn, takesOutput, through, viaFolder, wayTo } from './places.js';

/** Kustomize cuts a stream at each `---` before it parses, and so cannot read a directive. */
export const forKustomize = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(/^\uFEFF?(?:%YAML .*\n)?/gm, '');

/** Kustomize loads no file outside its folder, so plain manifests are copied, as they lie in the folder that has them all. */
function copiesOf(layout: Layout, manifests: readonly { path: string; text: string }[]): [string, string][] {
  const [first] = manifests;
  const holdsAll = (folder: string): boolean => manifests.every(({ path }) => isWithin(path, folder));
  const top = (first && ancestorsOf(dirname(first.path)).find(holdsAll)) ?? '';
  return manifests.map(({ path, text }) => {
    // With the header, a JSON file is YAML.
    const name = posixRelative(top, path).replace(/(?<!\.ya?ml)$/, '.yaml');
    return layout.copy(`resources/${name}`, path, forKustomize(text));
  });
}

const listsAny = ({ resources }: Kustomization, paths: readonly string[]): boolean =>
  resources.some((path) => paths.includes(physicalPath(path)));

function wiringInto(job: Job, deployer: Deployer): Wiring {
  const { resource, fields } = deployer;
  // Paths in its other fields count from the folder that it deploys.
  if (!resource || !fields || listAt(resource.object, ...fields.components).length > 0)
    return byDeployer(job, deployer, `deploy ${showPath(job.folder)} in place of the source`);
  const lead = String(getAt(resource.object, fields.path)).startsWith('./') ? './' : '';
  const entry = lead + posixRelative(repositoryOf(job).root, physicalPath(job.folder));
  return through(job, deployer, intoObject(job, resource, { path: fields.path, entry, replaces: true }));
}

/** Has a kustomization list an overlay in place of its source. */
function inPlaceOfSource(job: Job, lister: Kustomization, paths: readonly string[]): Wiring {
  const { file, folder, data } = lister;
  const entry = wayFrom(folder, job.folder);
  const [path, second] = ['resources', 'bases'].flatMap((key) =>
    listAt(data, key).flatMap((item, index) =>
      listsAny(readKustomization(file, { resources: [item] }), paths) ? [[key, index]] : [],
    ),
  );
  if (path && !second && paths.length === 1)
    return { folder: job.folder, wires: [{ file, path, entry, replaces: true }] };
  const step = `use it in place of the source in ${showPath(file)}: resources: ${printFlow([entry])}`;
  return byHand(
    job,
    step,
    'the source is not exactly one entry of that list, so tolerate cannot tell which to replace',
  );
}

/** Has whatever takes the source take our overlay of it. */
function overlayWiring(job: Job, takers: Takers): Wiring[] {
  const { run, folder } = job;
  const { paths, flags = {} } = takers;
  const tree = treeOf(run, 'output');
  const via = viaFolder(job);
  if (takers.deployers.length === 0) {
    if (via && !kustomizationIn(via, run.files))
      return [inPlaceOfSource(job, readKustomization(kustomizationFileOf(via, run.files), {}), paths)];
    const words = flagWords(flags);
    const build = shellLine(['kustomize', 'build', ...words, showPath(folder)]);
    return [words.length === 0 ? applyByHand(job) : byHand(job, `${build} | kubectl apply -f -`)];
  }
  return deployersIn(takers)
    .filter((deployer) => !takesOutput(job, deployer))
    .flatMap((deployer) => {
      const listers = wayTo(paths, deployer, tree).filter(
        (each) => listsAny(each, paths) && !isOurFolder(each.folder, run),
      );
      if (listers.length === 0)
        return wiringInto(job, paths.includes(deployer.path) ? deployer : { ...deployer, fields: undefined });
      return listers.map((lister) => {
        const wiring = through(job, deployer, inPlaceOfSource(job, lister, paths));
        const isShared = via !== undefined && lister.folder !== physicalPath(via);
        return isShared
          ? { ...wiring, obstacle: `kustomizations other than ${showPath(via)} may use that file` }
          : wiring;
      });
    });
}

/** A kustomization to deploy in place of the source. */
export const OVERLAY: Route = {
  name: 'overlay',
  mainFile: 'kustomization.yaml',
  replacesSource: true,
  wiring: overlayWiring,
  wiringInto,
  write(changes, layout) {
    const base = changes.base();
    const copies = typeof base === 'string' ? [] : copiesOf(layout, base);
    const resources = typeof base === 'string' ? [base] : copies.map(([name]) => name);
    const kustomization = layout.render('overlay.yaml', { resources, patches: changes.patches() });
    return { files: new Map([['kustomization.yaml', kustomization], ...copies]) };
  },
};
