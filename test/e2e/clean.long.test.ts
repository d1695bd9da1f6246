import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cloneOf, sections, withForge } from '../support/deliveries.ts';
import { plan, task } from '../support/plans.ts';

test('a pull request keeps its run from being cleaned only while it is open', async () => {
  const { box, forge } = await withForge({ plan: sections(1) });
  const whyRunStays = async () => {
    const { stdout } = await box.expectExit(0, 'clean', '--json', '--dry-run', '--older-than', '0');
    return JSON.parse(stdout).items.find(({ kind }) => kind === 'run').stays;
  };
  await box.expectExit(0, 'run', '--yes');
  expect(await whyRunStays()).toContain('it has an open pull request');
  forge.close(1);
  await box.expectExit(0, 'sync');
  expect(await whyRunStays()).toBeNull();
});

test('clean --gone ends the sessions of both reviewers that worked side by side', async () => {
  const agent = { 'spec-reviewer 1': 'mark spec; hang', 'quality-reviewer 1': 'mark quality; hang' };
  const { box } = await withForge({ plan: plan(task(1)), config: { reviews: ['spec', 'quality'] }, agent });
  const { repo } = cloneOf(box, 'other');
  const sessions = () => box.tmux('list-sessions', '-F', '#{session_name}').match(/.*-t\d.*/g) ?? [];
  await box.expectExit(0, '-C', repo, 'run', '--yes', '--fast', '--detach');
  await Promise.all([box.marked('spec'), box.marked('quality')]);
  expect(sessions()).toHaveLength(2);
  rmSync(repo, { recursive: true });
  await box.expectExit(0, 'clean', '--gone', '--yes');
  expect(sessions()).toEqual([]);
});
