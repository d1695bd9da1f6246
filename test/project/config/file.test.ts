import { expect, test } from 'vitest';
import { readConfigFile } from '../../../src/project/config/file.ts';
import { testBox } from '../../support/box.ts';

const keys = (amount, value) =>
  Object.fromEntries(Array.from({ length: amount }, (_, index) => [`other${index}`, value]));

function read(config) {
  const box = testBox();
  box.write('config.json', JSON.stringify(config, null, 1));
  const lines = [];
  try {
    readConfigFile(`${box.repo}/config.json`, lines);
  } catch (error) {
    lines.push(...error.message.split('\n'));
  }
  return lines.map((line) => line.replace(`${box.repo}/`, ''));
}

test('of a flood of unknown keys ten are named, and a misspelt setting behind them is still an error', () => {
  expect(read(keys(50_000, 1)).slice(9)).toEqual([
    'config.json:11: "other9" is not a setting in this version of klique, and has no effect.',
    'config.json has 49990 more unknown keys.',
  ]);
  expect(read({ ...keys(50_000, 1), verfy: [] })[0]).toBe(
    'config.json:50002: "verfy" is not a setting. Did you mean "verify"?',
  );
});

test('of a flood of errors ten are named, and no message grows with the file', () => {
  expect(read({ profiles: keys(4000, 1) })[10]).toBe('config.json has 3990 more errors.');
  for (const config of [
    { budget: keys(4000, 1) },
    { ['k'.repeat(900_000)]: 1 },
    { profiles: { ['k'.repeat(9000)]: 1 } },
  ]) {
    const [first] = read(config);
    expect(first).toMatch(/^config\.json:\d: .*…/);
    expect(first.length).toBeLessThan(400);
  }
});

test('a setting may take 100 KB, as many values or as one', () => {
  expect(read({ verify: Array(5000).fill('true') })).toEqual([]);
  expect(read({ verify: Array(150_000).fill(1) })[0]).toBe(
    'config.json:2: verify is over the limit of 100 KB for a setting.',
  );
  expect(read({ default_program: '"a"\\ '.repeat(20_000) })[0]).toContain('default_program is over the limit');
});
