import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../test/support/tools.js';
import { run, sideBySide, tolerate } from '../measure.js';

export default function measure({ scratch }) {
  function generate() {
    rmSync(join(scratch, 'generated'), { recursive: true, force: true });
    return run(tolerate('generate', join(root, 'examples/kubespray/group_vars')), { cwd: scratch }).seconds;
  }
  const times = sideBySide(generate, () => run([process.execPath, '-e', '0']).seconds, 31);
  return [{ work: '`generate` on the kubespray example', peerName: '`node -e 0`', ...times, target: 2.5 }];
}
