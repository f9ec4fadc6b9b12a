// A preload that makes the Nth call that changes the disk the last one. FAULT is "kill:N" or "full:N".
const fs = require('node:fs');

const [fault, nth] = process.env.FAULT.split(':');
const calls = fault === 'kill' ? ['mkdir', 'writeFile', 'rename', 'rm', 'rmdir'] : ['mkdir', 'writeFile'];
let left = Number(nth);

for (const call of calls) {
  const real = fs[`${call}Sync`];
  fs[`${call}Sync`] = (path, ...rest) => {
    if (--left !== 0) return real(path, ...rest);
    if (call === 'writeFile') real(path, rest[0].slice(0, 20));
    if (fault === 'kill') process.kill(process.pid, 'SIGKILL');
    throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
  };
}
