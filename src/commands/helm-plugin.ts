export { writeHelmPlugin as helmPlugin } from '../io/helm-plugin.js';
