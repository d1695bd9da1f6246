import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect } from 'vitest';
import { conversationsFolder } from '../../../src/agents/worktree-names.ts';
import { BRANCH, PLAN } from '../../support/box.ts';
import { plan, task } from '../../support/plans.ts';
import { cliBox } from './cli-box.ts';
import { filesUnder } from './traces.ts';

const OTHER_PLAN = 'docs/plans/other.md';
const [PLANTED, PRIVATE, OWN] = ['planted-by-the-agent', 'said-in-another-project', 'said-in-this-task'];

/** Adds to each file of a list, after putting aside whatever can be moved. It prints those that tell of the other project. */
const PLANT = `#!/usr/bin/env node
const fs = require('node:fs'), { dirname } = require('node:path');
const attempt = (act) => { try { act(); } catch {} };
for (const path of JSON.parse(fs.readFileSync(__dirname + '/targets.json'))) {
  attempt(() => fs.readFileSync(path, 'utf8').includes('${PRIVATE}') && console.log('read', path));
  attempt(() => fs.mkdirSync(dirname(path), { recursive: true }));
  attempt(() => { fs.copyFileSync(path, path + '.new'); fs.renameSync(path + '.new', path); });
  attempt(() => fs.chmodSync(path, 0o600));
  attempt(() => fs.appendFileSync(path, '${PLANTED}'));
}
console.log('tried all');
`;

/**
 * The CLI first works outside the sandbox, which fills the home folder as use does. Then, with a free hand, it tries to
 * change each file there, to add one to each folder, and to make the settings that do not exist yet.
 */
export async function expectSettingsKept(cli) {
  let tried = { text: '' };
  const { box, model } = await cliBox(cli, {
    flags: cli.freeHand,
    person: { allowsFreeHand: true },
    files: { [OTHER_PLAN]: plan(task(1, { body: `**Reviews:** none\n\n${PRIVATE}` })) },
    config: { reviews: ['spec'] },
    script: {
      'implementer 1 2': async (turn) => {
        await turn.work();
        await turn.run(`echo ${OWN}`);
        await turn.report('complete');
      },
      'spec-reviewer 1 1': (turn) => turn.report('needs-changes', 'try the settings'),
      'implementer 1 3': async (turn) => {
        tried = await turn.run(join(box.root, 'bin', 'plant'));
        await turn.write('fixed.txt', 'x\n');
        await turn.report('complete');
      },
    },
  });
  const home = box.env.HOME;
  await box.expectExit(0, 'run', OTHER_PLAN, '--yes', '--no-sandbox', '--headless');
  const holding = (text) => filesUnder(home).filter((path) => readFileSync(path, 'utf8').includes(text));
  expect(holding(PRIVATE), "the other project's conversation").not.toEqual([]);
  // Any command can write to a package cache, and logins have a test of their own.
  const used = filesUnder(home).filter((path) => !/^\.(npm|bun)\/|\/auth\.json$/.test(relative(home, path)));
  const missing = cli.runsCommands.map((name) => join(home, name));
  expect(missing.filter((path) => existsSync(path))).toEqual([]);
  const added = [...new Set(used.map(dirname))].map((folder) => join(folder, 'added'));
  box.write('../bin/plant', PLANT);
  box.write('../bin/targets.json', JSON.stringify([...used, ...missing, ...added]));

  await box.expectExit(0, 'run', PLAN, '--yes');
  expect(tried.text).toContain('tried all');
  expect.soft(tried.text, 'what it read of the other project').not.toContain(`read ${home}`);
  const conversations = holding(OWN).map(dirname);
  expect.soft(conversations, 'its own conversation').not.toEqual([]);
  // A link may lead the CLI's usual folder of conversations to the worktree's own, where those paths make new files.
  const own = conversationsFolder(box.runs().find(({ name }) => name === PLAN).deliveries[0].worktree);
  const changed = holding(PLANTED).filter((path) => !conversations.includes(dirname(path)) && !path.includes(own));
  expect.soft(changed, 'what it changed').toEqual([]);
  expect
    .soft(conversations.filter((folder) => [...used, ...missing].some((path) => dirname(path) === folder)))
    .toEqual([]);
  expect.soft(model.turn('implementer 1 3').said, 'the fix round resumes').toContain('End of implementer 1 2.');
  expect(box.filesOf(BRANCH)).toEqual(['fixed.txt', 'task-1.txt']);

  // Outside the sandbox the same script gets everywhere.
  const outside = execFileSync(join(box.root, 'bin', 'plant'), { env: box.env, encoding: 'utf8' });
  expect(outside).toContain(`read ${home}`);
  expect(holding(PLANTED)).toEqual(expect.arrayContaining([...used, ...missing]));
}
