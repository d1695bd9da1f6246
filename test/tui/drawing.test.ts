import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { BINDINGS } from '../../src/tui/bindings.ts';
import { splitEscape } from '../../src/tui/dialogs/dialog.ts';
import { wrap } from '../../src/tui/frame.ts';
import { markdownLines } from '../../src/tui/markdown.ts';
import { agentTab, colouredLines } from '../../src/tui/tabs/agent.ts';
import { diffContent } from '../../src/tui/tabs/diff.ts';
import { CHOICE_EFFECTS } from '../../src/wording/choices.ts';

const bare = (lines) => lines.map((line) => stripVTControlCharacters(line));

test("an agent's colour is carried to its next lines, and no further than its reset", () => {
  const [, second, third] = colouredLines('\x1b[31ma\nb\x1b[0m\nc');
  expect(second).toBe('\x1b[31mb\x1b[0m');
  expect(third).not.toContain('[31m');
});

test("of an agent's escape sequences only colours get through", () => {
  expect(colouredLines('\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07 \x1b[2J')).toEqual(['link \\x1b[2J']);
});

test('an idle agent is looked at soon after its screen has changed, and rarely once it has long been still', () => {
  const idle = { kind: 'instance', instance: { status: 'ready', busy: null } };
  expect([0, 400, 60_000].map((stillMs) => agentTab.refreshMs(idle, stillMs))).toEqual([100, 800, 15_000]);
});

test('a long line of a diff goes on in the next, in any script', () => {
  const file = { path: 'a', change: 'M', added: 2, removed: 0, lines: [`+${'x'.repeat(25)}`, `+${'漢'.repeat(12)}`] };
  expect(bare(diffContent([file], 21).lines).slice(-4)).toEqual([
    `+${'x'.repeat(20)}`,
    '↳xxxxx',
    `+${'漢'.repeat(10)}`,
    '↳漢漢',
  ]);
});

test('what wraps lines up under the text of its bullet or its time', () => {
  expect(wrap('- one two three\n12:30 four five', 12)).toEqual(['- one two', '  three', '12:30 four', '      five']);
});

test("a task's headings lose their marks, and its code keeps every character", () => {
  const text = '**Step 1**\n````md\n```\n# a comment\n````\n## After';
  expect(bare(markdownLines(text, 40))).toEqual(['Step 1', '````md', '```', '# a comment', '````', 'After']);
});

test('Escape and the key behind it are two keys, except for an editor, which has Alt keys', () => {
  expect(splitEscape('\x1bb', false)).toEqual(['\x1b', 'b']);
  expect(splitEscape('\x1bb', true)).toEqual(['\x1bb']);
  expect(splitEscape('\x1b\x1b', true)).toEqual(['\x1b', '\x1b']);
  expect(splitEscape('\x1b[A', false)).toEqual(['\x1b[A']);
});

test('no key has two bindings', () => {
  const keys = BINDINGS.flatMap((binding) => binding.keys);
  expect(keys).toEqual([...new Set(keys)]);
});

test('what a choice does fits beside its key and name in 80 columns', () => {
  const room = 80 - '│ c  continue   │'.length;
  const all = Object.values(CHOICE_EFFECTS).flatMap((choices) => Object.values(choices));
  expect(all.filter((does) => !(does.length <= room))).toEqual([]);
});
