// A preload that makes the Nth call that changes the disk the last one. FAULT is "kill:N" or "full:N".
// With "stop:N" it counts only the calls that put a file of the current folder in place, or remove one.
const fs = require('node:fs');

const [fault, nth] = process.env.FAULT.split(':');
const calls = {
  kill: ['mkdir', 'writeFile', 'rename', 'rm', 'rmdir'],
  full: ['mkdir', 'writeFile'],
  stop: ['rename', 'rm'],
}[fault];
const counts = (path) => fault !== 'stop' || (path.startsWith(process.cwd()) && !path.includes('/.cache/'));
let left = Number(nth);

for (const call of calls) {
  const real = fs[`${call}Sync`];
  fs[`${call}Sync`] = (path, ...rest) => {
    if (!counts(path) || --left !== 0) return real(path, ...rest);
    if (call === 'writeFile') real(path, rest[0].slice(0, 20));
    if (fault !== 'full') process.kill(process.pid, 'SIGKILL');
    throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
  };
}
