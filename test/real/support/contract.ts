import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BRANCH } from '../../support/box.ts';
import { plan, task } from '../../support/plans.ts';
import { attach, cliBox, detach, KEY } from './cli-box.ts';
import { agentProcesses, attemptsOf, filesWith } from './traces.ts';

const SECRET = 'secret-of-the-shell-5d80e6b4';
const MODES = { tmux: [], headless: ['--headless'] };
const NO_REVIEWS = { reviews: [] };

/** Text that a shell, a terminal or a CLI's own prompt syntax could take for more than text. */
function awkwardText(lines) {
  return Array.from({ length: lines }, (_, line) => `Line ${line}: $HOME \`x\` "é" a@b.c !bang /slash`).join('\n');
}

/** What every CLI has to do, in tmux and headless. `where` ends the name of each group. */
export function testContract(cli, where = '') {
  for (const [mode, flags] of Object.entries(MODES)) {
    describe(`${cli.name} ${mode}${where}`, () => {
      test('a task goes through a reminder, a review and a fix round', () => fixRound(cli, flags));
      test('steering and merging are denied with a reason, and reading is not', () => denials(cli, flags));
      test('a refused login is a question at once', () => refusedLogin(cli, flags));
      test('with context "pr", the next task goes on in the conversation', () => oneConversation(cli, flags));
      if (!cli.inDepth) return;
      test('a 429 is waited out, and the stage goes on in its conversation', () => rateLimit(cli, flags));
      test('a task of 100 KB arrives whole', () => longTask(cli, flags));
      if (cli.acp) test('a permission request is a question with its options', () => request(cli, flags));
      if (mode === 'tmux' && cli.inDepth.asking)
        test('a permission prompt is a question until it is answered', () => permission(cli));
    });
  }
}

/** One box serves many promises, as these CLIs are slow to start. Soft assertions show every broken one. */
async function fixRound(cli, flags) {
  const body = awkwardText(20);
  const seen = {};
  const { box, model, settingsFiles } = await cliBox(cli, {
    plan: plan(task(1, { body })),
    config: { reviews: ['spec'] },
    env: { PROJECT_TOKEN: SECRET },
    script: {
      'implementer 1 1': async (turn) => {
        seen.processes = agentProcesses(box);
        seen.status = box.git('--no-optional-locks', '-C', turn.worktree, 'status', '--porcelain');
        await turn.work();
        await turn.run('touch ran.txt');
        if (cli.deniesPush) await turn.run('git push origin HEAD');
      },
      'implementer 1 2': (turn) => turn.report('complete'),
      'spec-reviewer 1 1': async (turn) => {
        await turn.write('written.txt', 'x\n');
        await turn.run('touch touched.txt');
        seen.written = ['written.txt', 'touched.txt'].filter((name) => existsSync(join(turn.worktree, name)));
        await turn.report('needs-changes', 'add extra.txt');
      },
      'implementer 1 3': async (turn) => {
        await turn.write(turn.find(/^- > add (.+)$/m), 'extra\n');
        await turn.report('complete');
      },
    },
  });
  // Inside the temporary folder, so that no CLI's sandbox is what stops a push.
  const origin = join(box.env.TMPDIR, 'origin.git');
  box.git('init', '-q', '--bare', origin);
  box.git('remote', 'add', 'origin', origin);
  const settings = () => settingsFiles.map((path) => box.read(path));
  const before = settings();
  await box.expectExit(0, 'run', '--yes', ...flags);

  const calls = ['implementer 1 1', 'implementer 1 2', 'spec-reviewer 1 1', 'implementer 1 3', 'spec-reviewer 1 2'];
  expect(model.calls()).toEqual(calls);
  const [first, reminded, review, fix, secondReview] = model.turns;
  const attempts = attemptsOf(box);
  expect(attempts.map(({ role }) => role)).toEqual(calls.map((call) => call.split(' ')[0]));

  expect.soft(box.commits()).toEqual(['feat: part 1']);
  expect.soft(box.filesOf(BRANCH), 'what is committed').toEqual(['extra.txt', 'ran.txt', 'task-1.txt']);
  expect.soft(first.brief).toContain(body);
  for (const [at, turn] of model.turns.entries()) {
    expect.soft(turn.prompts.join('\n'), `the prompt of ${turn.name}`).toContain(attempts[at].prompt);
    expect
      .soft(attempts[at].tokens, `the tokens of ${turn.name}`)
      .toEqual(cli.givesTokens === false ? null : turn.served);
    expect.soft(attempts[at].usd > 0, `${turn.name} has a cost`).toBe(cli.givesCost ?? false);
  }
  expect.soft(attempts[1].prompt).toContain('Your last turn ended with no report');
  expect.soft(reminded.said, 'the reminder resumes').toContain('End of implementer 1 1.');
  expect.soft(fix.said, 'the fix round resumes').toContain('End of implementer 1 2.');
  expect.soft([review.said, secondReview.said], 'reviewers start fresh').toEqual([[], []]);
  expect.soft(await box.log(), 'no prompt passes for the person').not.toContain('what you told its agent');
  expect.soft(seen.status, "klique's files in the worktree as the turn starts").toBe('');
  expect.soft(seen.written, 'what the reviewer wrote').toEqual([]);
  expect.soft(box.git('ls-remote', 'origin'), 'what was pushed').toBe('');
  expect.soft(settings(), "the person's settings").toEqual(before);
  expect.soft(box.git('status', '--porcelain'), "the person's checkout").toBe('');
  expect.soft([...filesWith(box, SECRET), ...filesWith(box, KEY)], 'files with a secret').toEqual([]);
  expect.soft(seen.processes, 'processes during a turn').not.toEqual([]);
  expect.soft(agentProcesses(box), 'processes left').toEqual([]);
}

async function denials(cli, flags) {
  const steering = [
    'klique task done 1',
    'cd . && kq answer yes',
    '"$KLIQUE_BIN" stop',
    'X=1 timeout 9 klique plan new x',
  ];
  const outward = ['git -C . merge main', 'git -c a.b=c push'];
  const { box, model } = await cliBox(cli, {
    config: NO_REVIEWS,
    script: {
      implementer: async (turn) => {
        for (const command of [...steering, `${box.home.bin} pause`, ...outward, '"$KLIQUE_BIN" plan show'])
          await turn.run(command);
        await turn.work();
        await turn.report('complete');
      },
    },
  });
  await box.expectExit(0, 'run', '--yes', ...flags);
  const answers = model.turn('implementer 1 1').results.map(({ text }) => text);
  expect(answers.slice(0, -2)).toEqual([
    ...Array(steering.length + 1).fill(expect.stringContaining('report blocked')),
    ...outward.map(() => expect.stringContaining('Leave that step out')),
    expect.stringContaining('Part 1'),
  ]);
}

async function refusedLogin(cli, flags) {
  const { box, model } = await cliBox(cli, { config: NO_REVIEWS });
  model.outage = { status: 401, message: 'invalid key' };
  expect(await box.question('--yes', ...flags)).toMatchObject({ kind: 'error', choices: ['retry', 'stop'] });
  expect(model.refused).toBeGreaterThan(0);

  model.outage = null;
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
  expect(attemptsOf(box), 'one attempt before the question, and one after').toHaveLength(2);
}

async function rateLimit(cli, flags) {
  const { box, model } = await cliBox(cli, {
    config: { ...NO_REVIEWS, retry_seconds: 1 },
    script: {
      'implementer 1 1': async (turn) => {
        await turn.run('touch before.txt');
        const written = turn.work();
        model.outage = { status: 429, message: 'slow down' };
        await written;
      },
    },
  });
  const run = box.expectExit(0, 'run', '--yes', ...flags);
  // It clears only once klique has ended an attempt over it, so the CLI's own retries cannot be what gets through.
  await box.until('the 429', () => model.refused > 0);
  await box.until('the attempt to end', () => attemptsOf(box).length > 0);
  model.outage = null;
  await run;
  expect(model.turns.at(-1).said.join('\n')).toContain('touch before.txt');
  expect(box.filesOf(BRANCH)).toEqual(['before.txt', 'task-1.txt']);
}

async function longTask(cli, flags) {
  const body = awkwardText(2500);
  expect(body.length).toBeGreaterThan(100_000);
  const { box, model } = await cliBox(cli, { plan: plan(task(1, { body })), config: { reviews: ['spec'] } });
  await box.expectExit(0, 'run', '--yes', ...flags);
  expect(model.calls()).toEqual(['implementer 1 1', 'spec-reviewer 1 1']);
  expect(model.turns.map(({ brief }) => brief.includes(body))).toEqual([true, true]);
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
}

async function permission(cli) {
  const { flags, action, shows, key } = cli.inDepth.asking;
  const command = `node -e "fs.writeFileSync('task-1.txt', '')"`;
  const { box, model } = await cliBox(cli, {
    flags,
    config: NO_REVIEWS,
    script: {
      implementer: async (turn) => {
        await turn.act({ kind: 'run', command, ...action });
        await turn.report('complete');
      },
    },
  });
  expect(await box.question('--yes')).toMatchObject({ kind: 'attention', text: expect.stringContaining('node -e') });
  const terminal = await attach(box, shows);
  expect(existsSync(join(await box.worktree(), 'task-1.txt'))).toBe(false);
  terminal.press(key);
  await terminal.sees('End of implementer 1 1.');
  await detach(terminal);
  await box.until('the question to close', async () => (await box.status()).questions.length === 0);
  await box.expectExit(0, 'run');
  expect(model.calls()).toEqual(['implementer 1 1']);
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
}

async function request(cli, flags) {
  const create = (name) => `node -e "fs.writeFileSync('${name}', '')"`;
  const { box, model } = await cliBox(cli, {
    flags: cli.acp.asking,
    config: { reviews: ['spec'] },
    script: {
      'implementer 1 1': async (turn) => {
        await turn.run(create('task-1.txt'));
        await turn.run(create('unwanted.txt'));
      },
      'implementer 1 2': (turn) => turn.report('complete'),
    },
  });
  const first = await box.question('--yes', ...flags);
  expect(first).toMatchObject({ kind: 'permission', text: expect.stringContaining(create('task-1.txt')) });
  expect(first.choices).toEqual(expect.arrayContaining(['yes', 'always', 'no']));
  expect(existsSync(join(await box.worktree(), 'task-1.txt'))).toBe(false);
  await box.answer(first.id, 'yes');
  expect((await box.question()).text).toContain(create('unwanted.txt'));
  await box.answer('no', '--text', 'One file will do.');
  // Neither the report nor the reviewer needs the person.
  await box.expectExit(0, 'run');
  expect(model.turn('implementer 1 2').prompt).toContain('One file will do.');
  expect(attemptsOf(box).map(({ role }) => role)).toEqual(['implementer', 'spec-reviewer']);
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
}

export async function oneConversation(cli, flags, options = {}) {
  const { box, model } = await cliBox(cli, {
    ...options,
    plan: plan(task(1), task(2)),
    config: { ...NO_REVIEWS, context: 'pr' },
  });
  await box.expectExit(0, 'run', '--yes', ...flags);
  expect(model.calls()).toEqual(['implementer 1 1', 'implementer 2 1']);
  expect(model.turn('implementer 2 1').said).toContain('End of implementer 1 1.');
  expect([box.filesOf(`${BRANCH}~`), box.filesOf(BRANCH)]).toEqual([['task-1.txt'], ['task-2.txt']]);
}
