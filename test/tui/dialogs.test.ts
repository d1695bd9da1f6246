import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lineField, pickField } from '../../src/tui/dialogs/fields.ts';
import { FormDialog } from '../../src/tui/dialogs/form.ts';
import { QuestionDialog } from '../../src/tui/dialogs/question.ts';
import { changeRows } from '../../src/tui/tabs/diff.ts';
import { CHOICES } from '../../src/workflow/questions/choices.ts';

const KEYS = {
  PgDn: '\x1b[6~',
  PgUp: '\x1b[5~',
  End: '\x1b[F',
  Home: '\x1b[H',
  Down: '\x1b[B',
  Enter: '\r',
  Tab: '\t',
};
/** The inside of a dialog on a screen of 80×24. */
const SMALL = { width: 76, height: 20 };
const commands = (amount) => Array.from({ length: amount }, (_, index) => `run <${index}>`);

/** Opens a dialog with no terminal. A frame is drawn only when the test asks, as between bursts of keys. */
function open(Kind, options) {
  const warnings = [];
  const controls = { close() {}, redraw() {}, fail() {}, warn: (text) => warnings.push(text) };
  const dialog = new Kind({ title: 'Title', ...options }, controls);
  const frames = [];
  const draw = (size = SMALL) => {
    const { lines, corner } = dialog.render(size);
    frames.push(stripVTControlCharacters([...lines.slice(0, size.height), corner].join('\n')));
    return frames.at(-1);
  };
  const press = (...keys) => {
    for (const key of keys) dialog.handleInput(KEYS[key] ?? key);
  };
  return { dialog, draw, press, frames, warnings };
}

function ask(kind, text, { evidence = () => [], hasAlerts = false } = {}) {
  const question = { id: 'q1', kind, text, choices: Object.keys(CHOICES[kind]) };
  const answers = [];
  const answer = async (choice) => void answers.push(choice);
  const options = { question, evidence: Promise.resolve(evidence), hasAlerts, note: lineField(''), answer };
  return { ...open(QuestionDialog, { ...options, current: () => question }), question, answers };
}

function form(consent, fields = [lineField('Title', 'x')]) {
  const answers = [];
  return { ...open(FormDialog, { fields, consent, verb: 'go', submit: async () => void answers.push('go') }), answers };
}

test.each([
  ['start', 'y', 'yes'],
  ['changed', 'y', 'yes'],
  ['finish', 'p', 'pr'],
  ['finish', 'm', 'merge'],
  ['fix', 'y', 'yes'],
])('in the %s question, %s turns the page until all of it has been shown', (kind, key, choice) => {
  const { draw, press, answers, warnings } = ask(kind, commands(25).join('\n'));
  expect(draw()).toMatch(/\d+ lines not shown yet: PgDn before "/);
  press(key, key);
  expect([answers, warnings.length]).toEqual([[], 2]);
  expect(draw()).toContain('run <24>');
  press(key);
  expect(answers).toEqual([choice]);
});

test.each([
  ['start', 'n', 'no'],
  ['finish', 'k', 'keep'],
  ['task_gate', 'y', 'yes'],
])('in the %s question, %s agrees to no command, and needs no reading', (kind, key, choice) => {
  const { draw, press, answers } = ask(kind, commands(25).join('\n'));
  draw();
  press(key);
  expect(answers).toEqual([choice]);
});

test('a yes that is typed ahead of the first frame answers nothing, however short the question', () => {
  const { draw, press, answers } = ask('start', 'run <0>');
  press('y', 'Tab', 'Enter');
  expect(answers).toEqual([]);
  draw();
  press('y');
  expect(answers).toEqual(['yes']);
});

test.each([[['End']], [['PgDn', 'PgDn']]])('%s skips the middle, and yes goes back to it', (keys) => {
  const { draw, press, answers } = ask('start', commands(45).join('\n'));
  draw();
  press(...keys);
  expect(draw()).toContain('11 lines not shown yet: PgUp');
  press('y');
  expect(answers).toEqual([]);
  expect(draw()).toMatch(/^run <17>\n/);
  press('y');
  expect(answers).toEqual(['yes']);
});

test('a new text under the same id is shown, and has to be read', () => {
  const { dialog, draw, press, answers, question } = ask('changed', 'run <0>');
  draw();
  question.text = 'run <other>';
  dialog.refresh();
  press('y');
  expect(answers).toEqual([]);
  expect(draw()).toContain('run <other>');
  press('y');
  expect(answers).toEqual(['yes']);
});

test('what has been read stays read after a resize', () => {
  const { draw, press, answers } = ask('start', commands(25).join('\n'));
  draw({ width: 106, height: 41 });
  draw();
  press('y');
  expect(answers).toEqual(['yes']);
});

test("a form takes Enter only once the chosen agent's commands have been shown, if the repository names them", () => {
  const agent = pickField(
    'Agent',
    ['one', 'two'].map((value) => ({ value, label: value })),
  );
  const { draw, press, answers } = form(
    () => ({ commands: [`Agent: ${agent.value} --flag`], isNeeded: true }),
    [agent],
  );
  draw();
  press('t', 'Enter');
  expect(answers).toEqual([]);
  expect(draw()).toContain('Agent: two --flag');
  press('Enter');
  expect(answers).toEqual(['go']);

  const own = form(() => ({ commands: commands(40), isNeeded: false }));
  own.press('Enter');
  expect(own.answers).toEqual(['go']);
});

test('whatever the keys and the sizes, a yes gets through only when every word has been drawn, and then it does', () => {
  const size = fc.record({ width: fc.integer({ min: 46, max: 106 }), height: fc.integer({ min: 6, max: 30 }) });
  const move = fc.oneof(size, fc.constantFrom('PgDn', 'PgUp', 'End', 'Home', 'Down', 'yes'));
  const wordsALine = fc.array(fc.integer({ min: 0, max: 80 }), { minLength: 1, maxLength: 15 });
  const holds = (isForm, lengths, moves, last) => {
    const words = lengths.map((length, line) => Array.from({ length }, (_, word) => `<${line}.${word}>`));
    const lines = words.map((own) => own.join(' '));
    const opened = isForm ? form(() => ({ commands: lines, isNeeded: true })) : ask('start', lines.join('\n'));
    const untilTheEnd = Array.from({ length: 400 }, () => [last, 'yes']).flat();
    for (const one of [...moves, ...untilTheEnd]) {
      if (opened.answers.length > 0) break;
      if (typeof one === 'string') opened.press(one === 'yes' ? (isForm ? 'Enter' : 'y') : one);
      else opened.draw(one);
    }
    const drawn = opened.frames.join('\n');
    expect(opened.answers).toHaveLength(1);
    expect(words.flat().filter((word) => !drawn.includes(word))).toEqual([]);
  };
  fc.assert(fc.property(fc.boolean(), wordsALine, fc.array(move, { maxLength: 30 }), size, holds));
});

test("a long gate's first page has its alerts whole, its facts a row each, and then the change", async () => {
  const files = Array.from({ length: 30 }, (_, index) => ({
    path: `file-${index}`,
    change: 'A',
    added: 1,
    removed: 0,
    lines: ['@@ -0,0 +1 @@', `+line ${index}`],
  }));
  const text = [
    'Task 1: Part 1 — approved',
    'Alerts:\n- flaky: It failed once.\n\n  Its reason.',
    `Built: ${'word '.repeat(200)}the end\nChecks: ✓ npm test`,
    'Notes (non-blocking):\n- One\n- Two',
  ].join('\n\n');
  const { draw, press } = ask('task_gate', text, { evidence: (width) => changeRows(files, width), hasAlerts: true });
  await Promise.resolve();
  expect(
    draw()
      .split('\n')
      .slice(0, 12)
      .map((line) => line.replace(/ +/g, ' ').trim().slice(0, 33)),
  ).toEqual([
    'Task 1: Part 1 — approved',
    'Alerts:',
    '- flaky: It failed once.',
    '',
    'Its reason.',
    'Built: word word word word word w',
    'Checks: ✓ npm test',
    'Notes (non-blocking): - One - Two',
    'The whole text follows the change',
    'A file-0 +1 -0',
    '@@ -0,0 +1 @@',
    '+line 0',
  ]);
  press('End');
  expect(draw()).toMatch(/the end[\s\S]*\n- Two/);
});
