import { comparable, EFFECTS, isTimed, type Taint, type Toleration } from './toleration.js';

/** Something that the API server would refuse. */
export interface Problem {
  field: keyof Toleration;
  code: 'invalid-value' | 'invalid-toleration' | 'missing-key' | 'missing-effect' | 'placeholder';
  message: string;
  /** Either what to do, or the words that would be right. */
  fix: string | readonly string[];
  /** It may be valid where it is deployed. */
  conditional?: true;
}

const NAME = /^[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?$/;
const DNS_LABEL = /^[a-z0-9](?:[a-z0-9-]*[a-z0-9])?$/;
const PLACEHOLDER = /\$\{[A-Za-z_][^{}]*\}/g;
const NAME_RULE = 'at most 63 letters, digits, "-", "_" and ".", starting and ending with a letter or digit';

export const isDnsSubdomain = (name: string): boolean =>
  name.length <= 253 && name.split('.').every((part) => DNS_LABEL.test(part));

export function isLabelKey(key: string): boolean {
  const slash = key.indexOf('/');
  if (slash === -1) return NAME.test(key);
  return isDnsSubdomain(key.slice(0, slash)) && NAME.test(key.slice(slash + 1));
}

export const isLabelValue = (value: string): boolean => value === '' || NAME.test(value);

const isEffect = (effect: string): boolean => (EFFECTS as readonly string[]).includes(effect);
const quote = JSON.stringify;

const textRules = {
  key: { holds: isLabelKey, fix: `use ${NAME_RULE}, after an optional lower-case DNS name and "/"` },
  value: { holds: isLabelValue, fix: `use ${NAME_RULE}` },
  effect: { holds: isEffect, fix: EFFECTS },
};

const invalid = (field: Problem['field'], message: string, fix: Problem['fix']): Problem[] => [
  { field, code: 'invalid-value', message, fix },
];

function checkText(field: keyof typeof textRules, text: string, allowPlaceholders: boolean): Problem[] {
  const { holds, fix } = textRules[field];
  if (holds(text)) return [];
  const filled = text.replace(PLACEHOLDER, field === 'effect' ? 'NoExecute' : 'x');
  if (!allowPlaceholders || !holds(filled))
    return invalid(field, `${quote(text)} is not a valid ${field}`, fix);
  const message = `${quote(text)} holds a placeholder, which the API server refuses`;
  const fill = "make sure that Flux's postBuild, or another step, fills it in before it is applied";
  return [{ field, code: 'placeholder', message, fix: fill, conditional: true }];
}

function checkOperator({ key, operator, value = '' }: Toleration): Problem[] {
  if (!key && operator !== 'Exists') {
    const message = 'a toleration without a key must have "operator: Exists"';
    const fix = 'add the key, or "operator: Exists" to match every key';
    return [{ field: 'operator', code: 'missing-key', message, fix }];
  }
  if (!operator || operator === 'Equal') return checkText('value', value, true);
  if (operator === 'Exists') {
    const fix = 'remove the value to match any, or use "operator: Equal" to match this one';
    return value === '' ? [] : invalid('value', '"operator: Exists" takes no value', fix);
  }
  if (operator !== 'Lt' && operator !== 'Gt')
    return invalid('operator', `${quote(operator)} is not a valid operator`, ['Equal', 'Exists']);
  if (comparable(String(value).replace(PLACEHOLDER, '1')) === undefined) {
    const message = `"operator: ${operator}" compares whole numbers, and ${quote(value)} is not one`;
    return invalid('value', message, 'use a whole number without leading zeros that fits in 64 bits');
  }
  const message = `"operator: ${operator}" is feature-gated, and most API servers refuse it`;
  const fix = 'make sure that the cluster enables TaintTolerationComparisonOperators';
  return [{ field: 'operator', code: 'invalid-toleration', message, fix, conditional: true }];
}

function checkSeconds(toleration: Toleration): Problem[] {
  if (!isTimed(toleration)) return [];
  const field = 'tolerationSeconds';
  if (!Number.isSafeInteger(toleration.tolerationSeconds)) {
    const message = `tolerationSeconds must be a whole number below 2^53, not ${quote(toleration[field])}`;
    return invalid(field, message, 'write the seconds unquoted, such as 300');
  }
  if (toleration.effect === 'NoExecute') return [];
  const message = 'tolerationSeconds needs "effect: NoExecute"';
  return invalid(field, message, 'set that effect, or remove tolerationSeconds');
}

/** The rules of the API server's `ValidateTolerations`. */
export const tolerationProblems = (toleration: Toleration): Problem[] => [
  ...(toleration.key ? checkText('key', toleration.key, true) : []),
  ...checkOperator(toleration),
  ...(toleration.effect ? checkText('effect', toleration.effect, true) : []),
  ...checkSeconds(toleration),
];

/** Why every API server refuses an entry of a manifest, whose fields may have any type. */
export function refusalOf(toleration: Toleration): Pick<Problem, 'message' | 'fix'> | undefined {
  const texts = ['key', 'operator', 'value', 'effect'] as const;
  const bare = texts.find((field) => typeof (toleration[field] ?? '') !== 'string');
  if (bare)
    return { message: `its ${bare} is not a string`, fix: `quote it: ${bare}: "${toleration[bare]}"` };
  const problems = tolerationProblems({ ...toleration, value: toleration.value ?? '' });
  return problems.find(({ conditional }) => !conditional);
}

/** The rules for a node's label, which a taint's key and value share. */
export const labelProblems = (key: string, value: string): Problem[] => [
  ...checkText('key', key, false),
  ...checkText('value', value, false),
];

/** The rules of the API server's `validateNodeTaints`. */
export function taintProblems({ key = '', value = '', effect }: Partial<Taint>): Problem[] {
  const missingEffect: Problem = {
    field: 'effect',
    code: 'missing-effect',
    message: `the effect of the taint ${quote(key)} is missing`,
    fix: `add one of ${EFFECTS.join(', ')}, as in ${key}${value && `=${value}`}:NoSchedule`,
  };
  return [...labelProblems(key, value), ...(effect ? checkText('effect', effect, false) : [missingEffect])];
}
