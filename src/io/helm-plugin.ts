import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The folder to give to `helm plugin install`. */
export function helmPluginFolder(): string {
  const besideBundle = fileURLToPath(new URL('../helm-plugin', import.meta.url));
  const besideSource = fileURLToPath(new URL('../../helm-plugin', import.meta.url));
  return existsSync(besideBundle) ? besideBundle : besideSource;
}
