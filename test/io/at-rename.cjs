// A preload that acts at the first rename onto a file. AT_RENAME is "save:FILE:OTHER", "kill:FILE" or "CODE:FILE".
const fs = require('node:fs');

const [action, name, other] = process.env.AT_RENAME.split(':');
const rename = fs.renameSync;
let hasActed = false;

fs.renameSync = (from, to) => {
  if (hasActed || !to.endsWith(name)) return rename(from, to);
  hasActed = true;
  if (action === 'kill') process.kill(process.pid, 'SIGKILL');
  if (action !== 'save') throw Object.assign(new Error(action), { code: action });
  fs.appendFileSync(other, '# saved meanwhile\n');
  return rename(from, to);
};
