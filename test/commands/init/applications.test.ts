import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { project, tools } from '../../support/project.js';
import { application, chart, deployment, INFRA, scan, succeed, TAINT } from './support.js';

const OWN = { key: 'own', operator: 'Exists' };
const REPO = 'https://charts.invalid';
const VALUES = { repoURL: 'https://git.invalid/repo.git', ref: 'values' };
const remote = (name, helm?) => ({ repoURL: REPO, chart: name, targetRevision: '1.2.3', helm });
const local = (path, helm?) => ({ repoURL: VALUES.repoURL, path, helm });
const withSources = (name, ...sources) => ({
  ...application(name, {}),
  spec: { destination: { namespace: name }, sources },
});
const setOf = (names, ...sources) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'ApplicationSet',
  metadata: { name: 'all' },
  spec: {
    generators: [{ list: { elements: names.map((name) => ({ name })) } }],
    template: { metadata: { name: '{{name}}' }, spec: withSources('all', ...sources).spec },
  },
});
const gapsOf = (repo) =>
  JSON.parse(repo.run(['audit', '--format', 'json']).stdout).uncovered.map(
    ({ path, reason }) => `${path}: ${reason}`,
  );

describe('Applications that no one template can serve', () => {
  const perApp = (...names) => ({
    'set.yaml': setOf(
      names,
      remote('{{name}}', { valueFiles: ['$values/{{name}}.yaml', '$values/all.yaml'] }),
      VALUES,
    ),
    ...Object.fromEntries([...names, 'all'].map((name) => [`${name}.yaml`, { replicas: 1 }])),
  });

  it('edits the last values file that each chart has to itself, and adds a later one', () => {
    const repo = project(perApp('db', 'web'));
    succeed(repo, 'init', '--each', '-t', TAINT);
    expect(parse(repo.read('tolerate.yaml')).components.db).toEqual({
      helm: { chart: 'db', repo: REPO, version: '1.2.3', values: ['db.yaml'] },
      emit: 'in-place',
    });
    repo.write(perApp('db', 'web', 'queue'));
    expect(gapsOf(repo)).toEqual(['set.yaml: no component covers its chart queue']);
    succeed(repo, 'init', '--update');
    expect(Object.keys(parse(repo.read('tolerate.yaml')).components)).toEqual(['db', 'web', 'queue']);
  });

  it.skipIf(!tools.helm4)('keeps the list of each environment, and notices a new environment', () => {
    const set = (...names) => ({ 'set.yaml': setOf(names, local('web', { valueFiles: ['{{name}}.yaml'] })) });
    const repo = project({
      ...set('dev', 'prod'),
      ...chart('web', 'web'),
      'web/dev.yaml': { replicas: 1 },
      'web/prod.yaml': { tolerations: [OWN] },
    });
    succeed(repo, 'init', '--each', '-t', TAINT);
    succeed(repo, 'generate');
    const rendered = (file) =>
      parse(execFileSync(tools.helm4, ['template', 'web', '-f', file], { cwd: repo.dir, encoding: 'utf8' }))
        .spec.template.spec.tolerations;
    expect([rendered('web/dev.yaml'), rendered('web/prod.yaml')]).toEqual([[INFRA], [OWN, INFRA]]);
    repo.write({ ...set('dev', 'prod', 'qa'), 'web/qa.yaml': { replicas: 2 } });
    expect(gapsOf(repo)).toEqual(['set.yaml: no component covers its chart web with web/qa.yaml']);
  });

  it('tells how to ignore one chart of many', () => {
    const set = (...names) => ({ 'set.yaml': setOf(names, local('{{name}}')) });
    const repo = project({ ...set('db', 'web'), ...chart('db', 'db'), ...chart('web', 'web') });
    succeed(repo, 'init', '--each', '-t', TAINT, '--only', 'db');
    expect(repo.run(['audit']).stderr).toContain(
      "Where one file installs several charts, list the chart's folder",
    );
    repo.write({ 'tolerate.yaml': `${repo.read('tolerate.yaml')}ignore: [web]\n` });
    expect(repo.run(['audit']).stdout).toContain('1 workload or release is covered');
  });

  it.skipIf(!tools.helm4)('reaches an Application that a chart makes', () => {
    const repo = project({
      'apps/Chart.yaml': { apiVersion: 'v2', name: 'apps', version: '1.0.0' },
      'apps/templates/db.yaml': withSources('db', remote('db', { valueFiles: ['$values/db.yaml'] }), VALUES),
      'db.yaml': { replicas: 1 },
    });
    succeed(repo, 'init', '--each', '-t', TAINT);
    expect(parse(repo.read('tolerate.yaml')).components.db.helm.values).toEqual(['db.yaml']);
    expect(gapsOf(repo)).toEqual([]);
  });

  it('takes a folder that a parameter names for itself, though an Application has it too', () => {
    const { components } = scan(
      project({
        'set.yaml': setOf(['web'], local('charts/{{name}}')),
        'extra.yaml': application('extra', { path: 'charts/web' }),
        ...chart('charts/web', 'web'),
      }),
    );
    expect(components).toEqual({
      extra: { argocd: 'extra.yaml', emit: 'auto' },
      web: { helm: { chart: 'charts/web', values: ['charts/web/values.yaml'] }, emit: 'in-place' },
    });
  });
});

describe('an Application with several charts', () => {
  it('has a component for each, of which one edits it', () => {
    const { components } = scan(
      project({ 'it.yaml': withSources('shop', local('web'), remote('db')), ...chart('web', 'web') }),
    );
    expect(components).toEqual({
      'shop-db': { argocd: 'it.yaml', helm: { chart: 'db', repo: REPO }, emit: 'auto' },
      'shop-web': { argocd: 'it.yaml', helm: { chart: 'web' }, emit: 'values', via: 'it.yaml' },
    });
  });

  it('is audited release by release', () => {
    const shop = (...names) => ({
      'it.yaml': withSources('shop', ...names.map((releaseName) => remote('db', { releaseName }))),
    });
    const repo = project(shop('a', 'b'));
    succeed(repo, 'init', '--each', '-t', TAINT);
    expect(gapsOf(repo)).toEqual([]);
    repo.write(shop('a', 'b', 'c'));
    expect(gapsOf(repo)).toHaveLength(1);
    succeed(repo, 'init', '--update');
    expect(Object.keys(parse(repo.read('tolerate.yaml')).components)).toEqual(['shop-a', 'shop-b', 'shop-c']);
  });
});

describe('what is deployed', () => {
  it('includes a file that a glob names in braces with no comma', () => {
    const repo = project({
      'app.yaml': application('a', { path: 'web', directory: { include: '{main.yaml}' } }),
      'web/main.yaml': deployment('web'),
      'web/draft.yaml': deployment('draft'),
    });
    expect(scan(repo).components.web.manifests).toEqual(['web/main.yaml']);
  });

  it('includes a root Application that the kustomization beside it does not list', () => {
    const repo = project({
      'argocd/kustomization.yaml': { resources: ['self.yaml'] },
      'argocd/self.yaml': application('argocd', { path: 'argocd' }),
      'argocd/root.yaml': application('root', { path: 'apps' }),
      'apps/web.yaml': application('web', { path: 'web' }),
      'web/web.yaml': deployment('web'),
    });
    expect(scan(repo).names).toEqual(['web']);
  });

  it('includes a hidden folder that a deployer names', () => {
    const repo = project({
      'a.yaml': application('a', { path: '.k8s' }),
      'b.yaml': application('b', remote('db')),
      '.k8s/web.yaml': deployment('web'),
    });
    succeed(repo, 'init', '--each', '-t', TAINT);
    expect(gapsOf(repo)).toEqual([]);
    expect(repo.read('tolerate.yaml')).toContain('.k8s/web.yaml');
  });
});
