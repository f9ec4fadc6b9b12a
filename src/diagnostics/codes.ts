import codes from './codes.json' with { type: 'json' };

/** What each code means. Naming the data here puts the codes in the published types, which hold no JSON. */
export const MEANINGS = codes;

export type Code = keyof typeof MEANINGS;
