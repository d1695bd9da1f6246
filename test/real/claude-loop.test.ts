import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BRANCH } from '../support/box.ts';
import { plan, task } from '../support/plans.ts';
import { ACCEPT_EDITS, USER_SETTINGS } from './clis/claude.ts';
import { claudeBox } from './support/claude-box.ts';

const NO_REVIEWS = { reviews: [] };

function briefsOnDisk(box) {
  const runs = box.home.path('runs');
  const paths = readdirSync(runs, { recursive: true }).filter((path) => /\/(brief|follow-up)\.md$/.test(path));
  return paths.map((path) => box.read(join(runs, path)).trim());
}

test('three tasks go through a failed check and a review fix round to three commits', async () => {
  const long = Array.from({ length: 2500 }, (_, line) => `Line ${line}: $HOME \`x\` "é" a@b.c !bang /slash`).join('\n');
  const project = { '.claude/settings.json': '{"env":{"PROJECT":"1"}}\n' };
  const { box, model } = await claudeBox({
    plan: plan(task(1, { body: long }), task(2), task(3)),
    files: project,
    script: {
      'implementer 2 1': async (turn) => {
        await turn.write('draft.txt', 'not what the check wants\n');
        await turn.report('complete');
      },
      'quality-reviewer 3 1': (turn) => turn.report('needs-changes', 'add extra.txt'),
      'implementer 3 2': async (turn) => {
        await turn.write(turn.find(/^- > add (.+)$/m), 'extra\n');
        await turn.report('complete');
      },
      'implementer 2': async (turn) => {
        await turn.write(turn.find(/The check `test -f (.+)` failed/), 'fixed\n');
        await turn.report('complete');
      },
    },
  });
  box.write('.claude/settings.local.json', '{"env":{"LOCAL":"1"}}\n');
  const settingsFiles = () =>
    [USER_SETTINGS, '.claude/settings.json', '.claude/settings.local.json'].map((path) => box.read(path));
  const before = settingsFiles();
  await box.expectExit(0, 'run', '--yes');

  expect(box.commits()).toEqual(['feat: part 1', 'feat: part 2', 'feat: part 3']);
  expect([2, 1, 0].map((back) => box.filesOf(`${BRANCH}~${back}`))).toEqual([
    ['task-1.txt'],
    ['draft.txt', 'task-2.txt'],
    ['extra.txt', 'task-3.txt'],
  ]);
  expect(settingsFiles()).toEqual(before);
  expect(model.calls()).toEqual([
    ...['implementer 1 1', 'spec-reviewer 1 1', 'quality-reviewer 1 1'],
    ...['implementer 2 1', 'implementer 2 2', 'spec-reviewer 2 1', 'quality-reviewer 2 1'],
    ...['implementer 3 1', 'spec-reviewer 3 1', 'quality-reviewer 3 1'],
    ...['implementer 3 2', 'spec-reviewer 3 2', 'quality-reviewer 3 2'],
  ]);

  expect(model.turn('implementer 1 1').prompt).toContain(long);
  const written = briefsOnDisk(box);
  for (const { name, prompt } of model.turns) expect(written.includes(prompt.trim()), name).toBe(true);

  const resumed = model.turns.filter((turn) => turn.said.length > 0);
  expect(resumed.map(({ name }) => name)).toEqual(['implementer 2 2', 'implementer 3 2']);
  expect(resumed[0].said).toContain('End of implementer 2 1.');
  expect(resumed[1].said).toContain('End of implementer 3 1.');
  expect(resumed[1].prompts).toEqual([model.turn('implementer 3 1').prompt, expect.stringContaining('add extra.txt')]);
  expect(await box.log()).not.toContain('what you told its agent');
});

test.each([
  ['tmux', []],
  ['headless', ['--headless']],
])('%s: a forgotten conversation starts afresh, with the whole brief', async (_, flags) => {
  const { box, model } = await claudeBox({
    config: NO_REVIEWS,
    script: {
      'implementer 1 2': async (turn) => {
        await turn.write('more.txt', 'more\n');
        await turn.report('complete');
      },
    },
  });
  expect((await box.question('--yes', '--gate', 'gated', ...flags)).kind).toBe('task_gate');
  rmSync(join(box.env.HOME, '.claude', 'projects'), { recursive: true });
  await box.answer('comment', '--text', 'add more.txt');
  expect((await box.question()).kind).toBe('task_gate');

  expect(await box.log()).toContain('could not resume its conversation');
  const fresh = model.turn('implementer 1 2');
  expect(fresh.said).toEqual([]);
  expect(fresh.prompt).toMatch(/^# Implement task 1[\s\S]*add more\.txt/);
});

test.each(['my klique', "it's (a) [home]"])('KLIQUE_HOME may be named %j', async (homeName) => {
  const { box, model } = await claudeBox({
    homeName,
    config: { reviews: ['spec'] },
    script: {
      'spec-reviewer': async (turn) => {
        await turn.read(turn.find(/The whole plan: (.+)/));
        await turn.report('approved');
      },
    },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(model.calls()).toEqual(['implementer 1 1', 'spec-reviewer 1 1']);
  expect(model.turn('spec-reviewer 1 1').results[0].text).toContain('Build the parts.');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});

test.each(['a file', 'JSON'])("a profile's own --settings, as %s, takes effect beside klique's", async (form) => {
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'touch "$BOX/own-hook-ran"' }] }] };
  const own = JSON.stringify({ ...ACCEPT_EDITS, hooks });
  const flags = form === 'JSON' ? [`--settings=${own}`] : ['--settings', 'own.json'];
  const { box } = await claudeBox({
    settings: { permissions: { defaultMode: 'default' } },
    files: { 'own.json': own },
    config: { ...NO_REVIEWS, profiles: { own: { program: 'claude', flags } }, phase_roles: { implementing: 'own' } },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
  expect(existsSync(join(box.root, 'own-hook-ran'))).toBe(true);
});

test("a turn that the person's own Stop hook sends back is left to finish", async () => {
  const block = JSON.stringify({ decision: 'block', reason: 'Add late.txt' });
  const command = `[ -e late.txt ] || echo '${block}'`;
  const { box } = await claudeBox({
    settings: { ...ACCEPT_EDITS, hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } },
    config: NO_REVIEWS,
    script: { 'implementer 1 2': (turn) => turn.write('late.txt', 'late\n') },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(box.filesOf(BRANCH)).toEqual(['late.txt', 'task-1.txt']);
});
