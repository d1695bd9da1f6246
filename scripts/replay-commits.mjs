// Replays real commits as tasks, and counts how often honest work is sent back or stopped by an alert.
// docs/alerts.md describes the list: node scripts/replay-commits.mjs LIST.json
// It runs the commands that the list gives, and none of a plan's.
import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import * as z from 'zod';
import { Scratch } from '../bench/scratch.mjs';

const TARGETS = { back: 0.05, stop: 0.01 };

const listSchema = z.array(
  z.object({
    repo: z.string(),
    plan: z.string().optional(),
    config: z.record(z.string(), z.unknown()).default({}),
    tasks: z.array(z.object({ id: z.string().optional(), commit: z.string().regex(/^[0-9a-f]+$/) })),
  }),
);
const planSchema = z.object({
  tasks: z.array(z.object({ id: z.string(), title: z.string(), text: z.string(), checks: z.array(z.string()) })),
});
const alerts = z.array(z.object({ kind: z.string(), level: z.string(), text: z.string() }));
const statusSchema = z.object({
  plans: z.array(z.object({ tasks: z.array(z.object({ alerts })) })),
  questions: z.array(z.object({ kind: z.string(), text: z.string() })),
});

const AGENT = `#!/bin/sh
[ -e "$HOME/applied" ] || { git diff-tree -p --binary "$(cat "$HOME/commit")" | git apply --whitespace=nowarn; : > "$HOME/applied"; }
echo '{"status": "complete", "summary": "It is as it was committed."}' > "$KLIQUE_REPORT"
`;

const [path] = process.argv.slice(2);
if (!path) {
  console.error('Give a list of repositories and commits: node scripts/replay-commits.mjs LIST.json');
  process.exit(2);
}
const counts = { passed: 0, back: 0, stop: 0, 'left out': 0 };
for (const entry of listSchema.parse(JSON.parse(readFileSync(path, 'utf8')))) {
  for (const task of entry.tasks) {
    const { outcome, lines } = replay(entry, task);
    counts[outcome]++;
    console.log([`${task.commit.slice(0, 7)} ${outcome}`, ...lines].join('\n  '));
  }
}
const total = counts.passed + counts.back + counts.stop;
console.log(`\n${total} commits: ${counts.back} went back, ${counts.stop} stopped. Left out: ${counts['left out']}.`);
// A task that stops has gone back first.
process.exitCode = counts.back + counts.stop <= TARGETS.back * total && counts.stop <= TARGETS.stop * total ? 0 : 1;

/**
 * @param {z.infer<typeof listSchema>[number]} entry @param {{ id?: string, commit: string }} task
 * @returns {{ outcome: keyof typeof counts, lines: string[] }}
 */
function replay({ repo, plan, config }, { id, commit }) {
  const scratch = new Scratch({}, 1);
  try {
    rmSync(scratch.repo, { recursive: true });
    spawnSync('git', ['clone', '-q', '--shared', '--no-checkout', repo, scratch.repo], { env: scratch.env });
    const git = spawnSync('git', ['checkout', '-q', '-B', 'replay', `${commit}^`], {
      cwd: scratch.repo,
      env: scratch.env,
    });
    if (git.status !== 0) return { outcome: 'left out', lines: ['The repository lacks the commit or its parent.'] };
    const [title = '', ...body] = plan
      ? taskOf(scratch, plan, id)
      : scratch.run('git', 'log', '-1', '--format=%B', commit).split('\n');
    const planPath = `${scratch.root}/plan.md`;
    for (let text = `# Replay\n\n### Task 1: ${title}\n\n${body.join('\n')}\n`, left = 20; ; left--) {
      scratch.write('plan.md', text);
      const checks = tasksOf(scratch, planPath).flatMap((one) => one.checks);
      if (checks.length === 0) break;
      if (left === 0) return { outcome: 'left out', lines: ["The plan's commands cannot be taken out."] };
      const programs = checks
        .flatMap((check) => check.split('&&'))
        .map((part) => part.trim().split(' ').slice(0, 2).join(' '));
      text = text.replace(/^.*$/gm, (line) => (programs.some((one) => line.includes(one)) ? '' : line));
    }
    scratch.write('commit', commit);
    scratch.write('bin/agent', AGENT);
    const settings = { default_program: 'agent', reviews: [], clean_check: false, max_fix_rounds: 0, ...config };
    scratch.write('k/config.json', JSON.stringify(settings));
    const run = spawnSync('klique', ['run', planPath, '--yes', '--headless'], {
      cwd: scratch.repo,
      env: scratch.env,
      encoding: 'utf8',
    });
    const { plans, questions } = statusSchema.parse(scratch.status());
    const found = plans[0]?.tasks[0]?.alerts ?? [];
    const lines = found.map(({ kind, level, text }) => `${kind} (${level}): ${text}`);
    if (questions[0]?.kind === 'alert') return { outcome: 'stop', lines };
    if (run.status !== 0)
      return {
        outcome: 'left out',
        lines: [questions[0]?.text.slice(0, 300) ?? (run.stderr || run.stdout).slice(-300)],
      };
    return { outcome: found.some(({ level }) => level !== 'show') ? 'back' : 'passed', lines };
  } finally {
    scratch.remove();
  }
}

/** The task's title, and then the lines of its text. @param {Scratch} scratch @param {string} plan @param {string} [id] */
function taskOf(scratch, plan, id) {
  const task = tasksOf(scratch, plan).find((one) => one.id === id);
  if (!task) throw new Error(`${plan} has no task ${id}.`);
  return [
    task.title,
    ...task.text
      .replace(/^#.*\n/, '')
      .replace(/\[x\]/gi, '[ ]')
      .split('\n'),
  ];
}

/** @param {Scratch} scratch @param {string} plan */
function tasksOf(scratch, plan) {
  return planSchema.parse(JSON.parse(scratch.run('klique', 'plan', 'show', plan, '--json'))).tasks;
}
