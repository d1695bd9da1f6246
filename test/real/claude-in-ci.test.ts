import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, inject, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { cloneOf, sections, subjects } from '../support/deliveries.ts';
import { claudeBox } from './support/claude-box.ts';
import { KEY } from './support/cli-box.ts';
import { checkedGitHub } from './support/github.ts';
import { forgeProgram } from './support/install-forges.ts';

const SOURCE = readFileSync('docs/github-actions.yml', 'utf8');
const WORKFLOW = parse(SOURCE);
const JOB = WORKFLOW.jobs.section;

test('actionlint accepts the workflow, and would not accept a misspelt one', () => {
  const lint = (input) => spawnSync(forgeProgram('actionlint'), ['-'], { input, env: {}, encoding: 'utf8' });
  expect(lint(SOURCE)).toMatchObject({ status: 0, stdout: '' });
  expect(lint(SOURCE.replace('matrix.pr', 'matrix.rp')).stdout).toContain('"rp" is not defined');
});

test("the workflow's jobs, side by side in fresh clones with no tmux, open one pull request each", async () => {
  const { PLAN } = WORKFLOW.env;
  const prs = JOB.strategy.matrix.pr.map((id) => ({ id, subject: `PR ${id}: Step ${id}`, status: 'pending' }));
  const { box, model } = await claudeBox({
    plan: null,
    config: { reviews: ['spec'] },
    files: { [PLAN]: sections(1, 1), [PLAN.replace(/md$/, 'tasks.json')]: JSON.stringify({ planPath: PLAN, prs }) },
  });
  const forge = await checkedGitHub(box);
  const tools = join(box.root, 'tools');
  mkdirSync(tools);
  for (const tool of readdirSync(inject('tools'))) {
    if (tool !== 'tmux') symlinkSync(join(inject('tools'), tool), join(tools, tool));
  }

  /** A runner has a HOME that no one has used, and each step has only its own secrets. */
  async function runJob(pr, name) {
    const { repo } = cloneOf(box, `${name}/repo`);
    const { KLIQUE_HOME, GH_TOKEN, ANTHROPIC_AUTH_TOKEN, ...rest } = box.env;
    const HOME = join(box.root, name);
    const env = { ...rest, PATH: `${box.root}/bin:${tools}`, HOME, RUNNER_TEMP: HOME, PLAN, PR: String(pr) };
    box.write(`${HOME}/.klique/config.json`, box.read(join(KLIQUE_HOME, 'config.json')));
    box.write(`${HOME}/.config/gh/config.yml`, box.read('../home/.config/gh/config.yml'));
    const bash = (script, more) =>
      promisify(execFile)('bash', ['-ec', script], { cwd: repo, env: { ...env, ...more } });
    onTestFinished(() => bash('klique stop || true; klique engine stop'));
    const secrets = { ANTHROPIC_API_KEY: KEY, GH_TOKEN };
    for (const step of JOB.steps.filter(({ run, id }) => run && id !== 'install')) {
      await bash(step.run, Object.fromEntries(Object.keys(step.env ?? {}).map((key) => [key, secrets[key]])));
    }
    return box.read(`${HOME}/summary.html`);
  }

  const pages = await Promise.all(prs.map(({ id }) => runJob(id, `job-${id}`)));
  for (const [at, { id }] of prs.entries()) {
    const pull = forge.pulls.find(({ head }) => head === `klique/shop-pr-${id}`);
    expect(pull).toMatchObject({ title: `Title ${id}`, base: 'main' });
    expect(subjects(forge, pull.head)).toEqual([`feat: part ${id}`]);
    expect(pages[at]).toContain(`said by implementer ${id} 1`);
  }

  // A job that is run again finds its work on the remote.
  await runJob(2, 'again');
  expect([model.calls().length, forge.pulls.length]).toEqual([4, 2]);
});
