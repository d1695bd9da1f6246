import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { sections } from '../support/deliveries.ts';
import { planOf } from '../support/plans.ts';

const ODD = `odd: it's "$(touch ran)" \`touch ran\` *!x`;

test('bash completes at a real prompt, and an odd name arrives as it is', async () => {
  const box = testBox({ files: { [`docs/plans/${ODD}.md`]: planOf(1) } });
  // The function stands in for the program when a line is entered. The script itself goes around it.
  const echo = `klique() { printf '<%s>' "$@"; echo; }`;
  box.write('../bashrc', `eval "$(klique completion bash)"\n${echo}\nPS1='ready '`);
  const terminal = box.terminal('bash --rcfile "$BOX/bashrc"');
  await terminal.sees('ready');
  const lines = [
    'klique ru\t--gate=a\t--dry-run docs/plans/odd:\t',
    'klique plan check "docs/plans/odd: i\t',
    "klique stop 'docs/plans/o\t",
    'klique run READ\t',
  ];
  for (const line of lines) terminal.type(line);
  await terminal.sees('<README.md>');
  const plan = `<docs/plans/${ODD}.md>`;
  expect(terminal.screen().match(/^<.*/gm)).toEqual([
    `<run><--gate=auto><--dry-run>${plan}`,
    `<plan><check>${plan}`,
    `<stop>${plan}`,
    '<run><README.md>',
  ]);
  expect(existsSync(join(box.repo, 'ran'))).toBe(false);
});

test('tasks, sections, questions, choices and instances come from the plan and the state', async () => {
  const box = testBox({ plan: sections(2, 1) });
  const names = async (line, options = {}) => {
    const { stdout, stderr } = await box.kliqueWith(options, 'complete', 'fish', '--', `klique ${line}`);
    expect(stderr).toBe('');
    return stdout.split('\n').flatMap((row) => row.split('\t')[0] || []);
  };
  expect([await names('run --task '), await names('run sample --pr ')]).toEqual([
    ['1', '2', '3'],
    ['1', '2'],
  ]);
  expect(existsSync(box.home.path('engine'))).toBe(false);
  box.program('idle', 'hang');
  await box.expectExit(3, 'run');
  await box.expectExit(0, 'new', 'my idea', '-p', 'idle');
  expect(await names('answer ')).toEqual(['q1', 'yes', 'no']);
  expect(await names('answer q1 ')).toEqual(['yes', 'no']);
  expect(await names('attach ')).toEqual(['1', '2', '3', 'my idea']);
  expect(await names('kill ', { cwd: box.root })).toEqual([]);
});
