import type { Position } from '../diagnostics/diagnostic.js';
import { toolFailure, type ToolError } from '../diagnostics/failure.js';

/** No connection can be made to a port that does not exist, so a tool that is given this proxy opens none. */
const NO_PROXY_AT_ALL = 'http://tolerate-is-offline:99999';

/** The variables that keep a tool from fetching what only it knows of, such as a schema that a chart refers to. */
export const CUT_OFF = {
  ...Object.fromEntries(
    ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'].map((name) => [name, NO_PROXY_AT_ALL]),
  ),
  NO_PROXY: '',
  no_proxy: '',
  GIT_ALLOW_PROTOCOL: 'file',
};

export const isOffline = (option: boolean | undefined): boolean =>
  option ?? /^(?:1|true)$/i.test(process.env.TOLERATE_OFFLINE ?? '');

/** A tool's complaint about that proxy, in words that name the cause. */
export const explainingOffline = (said: string): string =>
  said.replace(/proxyconnect tcp: .*99999: invalid port/g, 'tolerate is offline');

export function offlineFailure(address: string, fix: string, at?: Position): ToolError {
  const message = `${address} is remote, and tolerate is offline`;
  return toolFailure('offline', message, `${fix}, or run without --offline`, at);
}
