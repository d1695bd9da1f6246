import { spawn } from 'node:child_process';
import { chmodSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { Connection } from '../../src/client/connection/connection.ts';
import { PLAN } from '../support/box.ts';
import { goBack, reviserBox } from '../support/planner.ts';
import { planOf } from '../support/plans.ts';
import { localMarkdownPlan, localTaskPath, planPath, writeFiles } from '../support/tracker-plans.ts';

const THREE = planOf(3);
const RENAME = `edit 's/Part 3/Last part/'; complete`;
const TASKS = ['auth-1-1', 'auth-1-2'].map((id) => localTaskPath(id));

/** Starts an engine that runs a shell line and is killed, just before it would put its Nth revised file in place. */
async function doomedEngine(box, nth, lastLine = 'true') {
  box.write(
    '../doom.cjs',
    `const fs = require('node:fs');
    const rename = fs.renameSync;
    let seen = 0;
    fs.renameSync = (from, to) => {
      if (String(from).endsWith('.klique-draft') && ++seen === ${nth}) {
        require('node:child_process').execSync(${JSON.stringify(lastLine)});
        process.kill(process.pid, 'SIGKILL');
      }
      rename(from, to);
    };
    require('node:module').syncBuiltinESMExports();`,
  );
  const argv = ['-r', join(box.root, 'doom.cjs'), join(inject('dist'), 'engine.js')];
  const engine = spawn(process.execPath, argv, { cwd: box.repo, env: box.env, stdio: 'ignore' });
  // An engine with no client leaves. This connection ends with it.
  await box.until('the engine', () => Connection.find(box.home));
  return engine;
}

function trackerBox() {
  const box = reviserBox(`${TASKS.map((path) => `edit s/Goal/Aim/ ${path}`).join('; ')}; complete`);
  const files = localMarkdownPlan([[{}, {}]]);
  writeFiles(box, files);
  box.commitAll('Plan');
  return { box, old: TASKS.map((path) => files[path]) };
}

test('a revision whose engine is killed between two files is finished by the next, and can be undone', async () => {
  const { box, old } = trackerBox();
  const engine = await doomedEngine(box, 2);

  const { stdout } = await box.expectExit(0, 'plan', 'revise', planPath(), 'say aim');

  expect(engine.signalCode).toBe('SIGKILL');
  expect(TASKS.map((path) => box.read(path))).toEqual(old.map((text) => text.replace('Goal', 'Aim')));
  expect(stdout).not.toContain('meanwhile');
  goBack(box, stdout);
  expect([box.git('status', '--porcelain'), box.calls().length]).toEqual(['', 1]);
});

test("going back keeps what the person wrote while the revision's engine was dead", async () => {
  const box = reviserBox(RENAME);
  const mine = THREE.replace('Build the', 'Make the');
  box.write('../mine.md', mine);
  const engine = await doomedEngine(box, 1, `cp ${box.root}/mine.md ${box.repo}/${PLAN}`);

  const { stdout } = await box.expectExit(0, 'plan', 'revise', PLAN, 'rename');

  expect([engine.signalCode, box.read(PLAN)]).toEqual(['SIGKILL', mine.replace('Part 3', 'Last part')]);
  goBack(box, stdout);
  expect([box.read(PLAN), box.git('status', '--porcelain')]).toEqual([mine, ` M ${PLAN}`]);
});

test('a revision that a reboot leaves half written says so, and where the old text is', async () => {
  const { box, old } = trackerBox();
  await doomedEngine(box, 2, `tmux -S ${box.home.tmuxSocket} kill-server`);

  const { stdout } = await box.expectExit(1, 'plan', 'revise', planPath(), 'say aim');

  expect(stdout).not.toContain('has not changed');
  const [, folder] = /interrupted while it wrote .* The old text is in (.+)/.exec(stdout);
  expect(TASKS.map((path) => box.read(join(folder, path)))).toEqual(old);
});

test("a planner that edits the person's file and not its copy does not cost them the old text", async () => {
  const box = reviserBox(`edit 's/Part 3/Last part/' "$BOX/repo/${PLAN}"; complete`);

  const { stdout } = await box.expectExit(0, 'plan', 'revise', PLAN, 'rename');

  expect(box.read(/was changed meanwhile, and not by klique\. Its earlier text is in (.+)/.exec(stdout)[1])).toBe(
    THREE,
  );
});

test('a plan is revised through a linked folder of plans, but not while it is read-only', async () => {
  const box = reviserBox(RENAME);
  renameSync(join(box.repo, 'docs/plans'), join(box.root, 'plans'));
  symlinkSync(join(box.root, 'plans'), join(box.repo, 'docs/plans'));
  box.commitAll('Link the plans');

  chmodSync(join(box.repo, PLAN), 0o444);
  expect((await box.expectExit(2, 'plan', 'revise', PLAN, 'rename')).stderr).toContain('sample.md is read-only');
  expect(box.calls()).toEqual([]);

  chmodSync(join(box.repo, PLAN), 0o644);
  await box.expectExit(0, 'plan', 'revise', PLAN, 'rename');
  expect(box.read('../plans/sample.md')).toBe(THREE.replace('Part 3', 'Last part'));
});
