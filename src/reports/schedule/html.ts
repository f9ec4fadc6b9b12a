import { withoutControls } from '../../diagnostics/format.js';

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

/** All of users' text goes through this, and none of it into a script or a style. */
export const text = (raw: string): string =>
  withoutControls(raw).replace(/[&<>"']/g, (sign) => ENTITIES[sign] ?? '');

export const each = <T>(items: readonly T[], write: (item: T, index: number) => string): string =>
  items.map(write).join('');

export const lines = (items: readonly string[]): string =>
  each(items, (item) => `<small>${text(item)}</small>`);
