import { expect, test } from 'vitest';
import { matchTasks } from '../../src/workflow/run/task-identity.ts';
import { type Draft, outline } from './facts.ts';

/** For each new task, the place of the known task that it is. */
function match(before: Draft[], after: Draft[], stale: Draft[] = []): number[] {
  const known = [
    ...outline(before).map((task) => ({ ...task, stale: false })),
    ...outline(stale).map((task) => ({ ...task, stale: true })),
  ];
  return matchTasks(known, outline(after)).map((task) => (task ? known.indexOf(task) : NEW));
}

const NEW = -1;
const [lexer, parser] = [{ title: 'Add the lexer' }, { title: 'Add the parser' }];
const tests = (fingerprint: string, more = {}) => ({ title: 'Add tests', fingerprint, ...more });

test('a task is followed when it is renumbered or moved', () => {
  expect(match([lexer, parser], [{ title: 'Set up' }, parser, lexer])).toEqual([NEW, 1, 0]);
});

test('a retitled task is known by its id, its place and its text', () => {
  const retitled = { title: 'Tokenize', fingerprint: 'text of Add the lexer' };
  expect(match([lexer], [retitled])).toEqual([0]);
  expect(match([lexer], [{ ...retitled, id: '7' }])).toEqual([NEW]);
});

test('a title may gain words while the text changes', () => {
  expect(match([lexer], [{ title: 'Add the new lexer' }])).toEqual([0]);
});

test('a task that takes the place of another is new, even with the same files and a like title', () => {
  const paths = ['src/index.ts'];
  expect(match([lexer], [parser])).toEqual([NEW]);
  expect(match([{ ...lexer, paths }], [{ ...parser, paths }])).toEqual([NEW]);
});

test('tasks of one title are told apart by their text', () => {
  expect(match([tests('a'), tests('b')], [tests('b')])).toEqual([1]);
  expect(match([tests('a')], [tests('b'), tests('a')])).toEqual([NEW, 0]);
});

test('tasks of one title and one text are told apart by their group', () => {
  const [first, second] = [tests('a', { group: 'Phase 1' }), tests('a', { group: 'Phase 2' })];
  expect(match([first, second], [second])).toEqual([1]);
});

test('rewritten tasks of one title are told apart by their files, or else by their order', () => {
  const [a, b] = [{ paths: ['a.ts'] }, { paths: ['b.ts'] }];
  expect(match([tests('a', a), tests('b', b)], [tests('c', b)])).toEqual([1]);
  expect(match([tests('a'), tests('b')], [tests('c'), tests('d')])).toEqual([0, 1]);
});

test('a removed task comes back as itself, and a later namesake does not inherit from it', () => {
  expect(match([tests('b')], [tests('b'), tests('a')], [tests('a')])).toEqual([0, 1]);
  expect(match([tests('b')], [tests('b'), tests('c')], [tests('a')])).toEqual([0, NEW]);
});
