// Helm installs this folder as a symlink, which Node follows back into the package.
const { main } = require('../dist/tolerate.cjs');

const args = process.argv.slice(2);
main(args[0] === 'inject' ? args : ['inject', ...args]);
