import { describe, expect, it } from 'vitest';
import { tolerates } from '../../src/kube/toleration.js';

describe('Lt and Gt', () => {
  const taint = (value) => ({ key: 'uptime', value, effect: 'NoSchedule' });

  it.each([
    ['950', 'Gt', '900', true],
    ['950', 'Lt', '900', false],
    ['900', 'Gt', '900', false],
    ['900', 'Lt', '900', false],
    ['1000', 'Gt', '900', true],
    ['0', 'Gt', '-1', true],
    ['-2', 'Lt', '0', true],
    ['9007199254740993', 'Gt', '9007199254740992', true],
    ['9223372036854775807', 'Gt', '-9223372036854775808', true],
  ])('the taint %s against %s %s gives %s', (actual, operator, value, expected) => {
    expect(tolerates({ key: 'uptime', operator, value }, taint(actual))).toBe(expected);
  });

  it.each([
    '0950',
    '00',
    '-0',
    '+5',
    '1e3',
    '0x10',
    '1.5',
    ' 5',
    '5\n',
    '',
    undefined,
    5,
    '9223372036854775808',
  ])('%j is no number, in the taint or in the toleration', (text) => {
    for (const operator of ['Lt', 'Gt']) {
      expect(tolerates({ key: 'uptime', operator, value: '7' }, taint(text))).toBe(false);
      expect(tolerates({ key: 'uptime', operator, value: text }, taint('7'))).toBe(false);
    }
  });

  it.each([{ key: 'other' }, { key: '' }, { effect: 'NoExecute' }])('does not match with %j', (change) => {
    expect(tolerates({ key: 'uptime', operator: 'Gt', value: '1', ...change }, taint('2'))).toBe(false);
  });
});
