// For those who have run `helm plugin install` on this folder, as version 0.1.0 advised. Helm made a symlink,
// which Node follows back into the package. `tolerate helm-plugin` has taken its place.
require('../dist/tolerate.cjs').main(process.argv.slice(2));
