import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { frontOf } from './front.js';
import { codesNeverRaised } from './raised-codes.js';
import { findTools, missingFrom, root } from './tools.js';

export default function setup({ vite, config }) {
  const isQuick = vite.config.mode === 'quick';
  const required = process.env.CI === 'true' && !isQuick;
  if (required) {
    execFileSync(process.execPath, [join(root, 'test/support/install-tools.js')], { stdio: 'inherit' });
  }
  const tools = isQuick ? {} : findTools();
  const missing = missingFrom(tools).join(', ');
  if (missing && required) throw new Error(`With CI=true every real tool must run. Missing: ${missing}`);

  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'tolerate-test-')));
  const questions = { helm3: 'version --short', helm4: 'version --short', kustomize: 'version' };
  for (const [name, question] of Object.entries(questions))
    tools[name] &&= frontOf(tools[name], question, join(scratch, 'tools', name));
  process.env.TEST_TOOLS = JSON.stringify(tools);
  process.env.TEST_SCRATCH = scratch;
  return () => {
    const unseen = missing || config.testNamePattern ? [] : codesNeverRaised(scratch);
    if (unseen.length > 0) {
      console.error(`\n!!! FAILED: no test raises these codes: ${unseen.join(', ')}\n`);
      process.exitCode = 1;
    }
    rmSync(scratch, { recursive: true, force: true });
    if (missing) console.warn(`\n!!! SKIPPED every test that needs: ${missing}\n!!! Run: npm run tools\n`);
  };
}
