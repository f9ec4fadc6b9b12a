import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findTools, missingFrom, root } from './tools.js';

export default function setup({ vite }) {
  const isQuick = vite.config.mode === 'quick';
  const required = process.env.CI === 'true' && !isQuick;
  if (required) {
    execFileSync(process.execPath, [join(root, 'test/support/install-tools.js')], { stdio: 'inherit' });
  }
  const tools = isQuick ? {} : findTools();
  const missing = missingFrom(tools).join(', ');
  if (missing && required) throw new Error(`With CI=true every real tool must run. Missing: ${missing}`);

  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'tolerate-test-')));
  process.env.TEST_TOOLS = JSON.stringify(tools);
  process.env.TEST_SCRATCH = scratch;
  return () => {
    rmSync(scratch, { recursive: true, force: true });
    if (missing) console.warn(`\n!!! SKIPPED every test that needs: ${missing}\n!!! Run: npm run tools\n`);
  };
}
