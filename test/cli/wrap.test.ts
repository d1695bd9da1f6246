import { expect, test } from 'vitest';
import { wrapped } from '../../src/cli/wrap.ts';

const lines = (text) => wrapped(text, 40).split('\n');

test('a line breaks between words, under its last column or its bullet', () => {
  expect(lines('12:30:00  Task 1: the implementer reports that it is complete')).toEqual([
    '12:30:00  Task 1: the implementer',
    '          reports that it is complete',
  ]);
  expect(lines('  - [ ] look at the page in a browser of your own')).toEqual([
    '  - [ ] look at the page in a browser of',
    '        your own',
  ]);
  expect(lines('? q9 The quality reviewer asks for changes')[1]).toBe('     changes');
});

test('colours take no room, and wide characters take two columns', () => {
  const fits = `\x1b[2m12:30:00\x1b[0m  \x1b[36m${'word '.repeat(5)}words\x1b[0m`;
  expect(lines(fits)).toEqual([fits]);
  expect(lines(`${'漢'.repeat(15)} ${'字'.repeat(5)}`)).toEqual(['漢'.repeat(15), '字'.repeat(5)]);
});

test('a path, and a command that is there to be copied, stay whole', () => {
  const path = `/${'folder/'.repeat(8)}`;
  expect(lines(`Look in ${path} now`)).toEqual(['Look in', path, 'now']);
  const command = 'git rebase --onto main 1234567 klique/shop-pr-2';
  expect(lines(`    ${command}`)).toEqual([`    ${command}`]);
  expect(lines(`Rebase it yourself: ${command}`)).toEqual(['Rebase it yourself:', command]);
});

test('no character but a space is lost or added, at any width', () => {
  const text = '  Agents  \x1b[1mone   two\x1b[0m  (a, b)\n\n     \n- x y  z: klique run a b '.repeat(9);
  for (let columns = 0; columns < 90; columns++)
    expect(wrapped(text, columns).replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
});
