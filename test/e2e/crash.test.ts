import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { HistoryReader } from '../../src/store/history.ts';
import { signal } from '../../src/system/processes/end.ts';
import { describeEntry } from '../../src/wording/history.ts';
import { testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';
import { isAlive } from '../support/until.ts';
import { expectOneCommitEach, filesByCommit } from '../system/git/repository.ts';

const ROLES = ['implementer', 'spec-reviewer', 'quality-reviewer'];
const callsOf = (ids) => ids.flatMap((id) => ROLES.map((role) => `${role} ${id}`));
const lineCount = (box, path) => box.read(path).trimEnd().split('\n').length;

/** Read from disk, since a client could be what brings the engine back. */
function history(box) {
  const [id] = readdirSync(box.home.path('runs'));
  return JSON.stringify(new HistoryReader(box.home, id).upTo(Infinity).map(describeEntry));
}

const finishes = (box) => box.until('the end of the run', () => history(box).includes('All tasks complete'));

test('with no client, a run outlives the death of its engine at every stage, and repeats nothing finished', async () => {
  const waitIn = (name) => `mark ${name}; await ${name}-go`;
  const box = testBox({
    config: { setup: ['step set-up'], verify: ['if [ -e task-1.txt ]; then step check; else step base; fi'] },
    agent: {
      implementer: `${waitIn('implementer')}; work; complete`,
      'spec-reviewer': `${waitIn('spec-reviewer')}; approve`,
      'quality-reviewer': `${waitIn('quality-reviewer')}; approve`,
    },
  });
  box.program('step', 'echo "$1" >> "$BOX/steps"; [ -e "$BOX/marks/$1" ] && exit; touch "left-by-$1"; mark "$1"; hang');
  for (const hook of ['pre-commit', 'post-commit']) box.hook(hook, `echo ${hook} >> "$BOX/steps"; ${waitIn(hook)}`);
  await box.expectExit(0, 'run', '--yes', '--detach');

  const interrupt = async (command) => {
    const pid = await box.marked(command);
    await box.killEngine();
    await box.until(`the end of the ${command} command`, () => !isAlive(pid));
  };
  const outlive = async (name, isBack = async () => (await box.status()).engine.pid) => {
    const pid = await box.marked(name);
    await box.killEngine();
    await box.until('the next engine', isBack);
    expect(isAlive(pid), name).toBe(true);
    box.mark(`${name}-go`);
  };
  const hasWaited = (times) => () => history(box).split('for a git command').length > times;
  await interrupt('set-up');
  await interrupt('base');
  await outlive('implementer');
  await interrupt('check');
  await outlive('spec-reviewer');
  await outlive('quality-reviewer');
  await outlive('pre-commit', hasWaited(1));
  await outlive('post-commit', hasWaited(2));
  await finishes(box);

  expect(box.calls()).toEqual(callsOf([1]));
  expect(box.read('../steps').split('\n').join(' ')).toBe(
    'set-up set-up base base check check pre-commit post-commit set-up check ',
  );
  expectOneCommitEach(box, 1);
  expect(filesByCommit(box)).toEqual([['task-1.txt']]);
});

test('a client that follows the run lives through a crash, and a gate stays open through another', async () => {
  const box = testBox({ config: { reviews: [] }, agent: { implementer: 'mark working; await go; work; complete' } });
  const following = box.klique('run', '--yes', '--gate', 'gated');
  await box.marked('working');
  await box.killEngine();
  box.mark('go');
  expect(await following).toMatchObject({ code: 3, stdout: expect.stringContaining('1 check passed') });

  const [gate] = (await box.status()).questions;
  await box.killEngine();
  expect(await box.question()).toEqual(gate);
  await box.answer(gate.id, 'yes');
  await finishes(box);
  expect(box.calls()).toEqual(['implementer 1']);
  expectOneCommitEach(box, 1);
});

test('the next engine waits for any git command of the dead one that is changing the worktree', async () => {
  const box = testBox({
    config: { reviews: [] },
    agent: { implementer: 'work; git add -A; git commit -qm "By the agent"; mark committed; complete' },
  });
  // This runs while git holds the branch's lock, as klique folds the agent's commit in.
  box.hook(
    'reference-transaction',
    'if [ "$1" = prepared ] && [ -e "$BOX/marks/committed" ] && grep -q refs/heads/; then mark folding; await go; fi',
  );
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('folding');
  await box.killEngine();
  await box.until('the next engine to act', () => /for a git command|cannot go on/.test(history(box)));
  box.mark('go');
  await box.expectExit(0, 'run');
  expectOneCommitEach(box, 1);
});

test('what hooks do after the engine has died is still judged', async () => {
  const box = testBox({ plan: planOf(2), config: { reviews: [] } });
  box.hook(
    'pre-commit',
    `file=$(git diff --cached --name-only)
    grep -q attempt "$file" || exit 0
    mark "$file"; await "$file-go"; echo tidy > "$file"; touch lint.out
    [ "$file" = task-1.txt ] && git add "$file"`,
  );
  await box.expectExit(0, 'run', '--yes', '--detach');
  for (const file of ['task-1.txt', 'task-2.txt']) {
    await box.marked(file);
    await box.killEngine();
    box.mark(`${file}-go`);
  }
  await finishes(box);
  expectOneCommitEach(box, 2);
  expect(filesByCommit(box)).toEqual([['task-1.txt'], ['task-2.txt']]);
  for (const { id, commit, verify_attempts } of await box.tasks()) {
    expect([box.git('show', `${commit}:task-${id}.txt`), verify_attempts]).toEqual(['tidy', 2]);
  }
});

test("a report made while the engine is down counts, and a reviewer's edit made then does not", async () => {
  const box = testBox({
    config: { reviews: ['spec'] },
    agent: {
      implementer: 'mark first; await first-go; work; report complete',
      'spec-reviewer 1 1': 'mark second; await second-go; touch meddled; report approved',
    },
  });
  for (const name of ['first', 'second']) {
    await box.expectExit(0, 'run', '--yes', '--detach');
    const agent = await box.marked(name);
    await box.expectExit(0, 'engine', 'stop');
    box.mark(`${name}-go`);
    await box.until('the agent to end', () => !isAlive(agent));
  }
  await box.expectExit(0, 'run');
  expect(box.calls()).toEqual(['implementer 1', 'spec-reviewer 1', 'spec-reviewer 1']);
  expect(filesByCommit(box)).toEqual([['task-1.txt']]);
});

test('when the tmux server dies, the agent is ended and started again on the work that it left', async () => {
  const box = testBox({
    config: { reviews: [] },
    agent: { 'implementer 1 1': 'trap "" HUP; touch half; mark working; hang' },
  });
  await box.expectExit(0, 'run', '--yes', '--detach');
  const agent = await box.marked('working');
  process.kill(Number(box.tmux('display-message', '-p', '#{pid}')), 'SIGKILL');
  await finishes(box);
  expect(isAlive(agent)).toBe(false);
  expect(filesByCommit(box)).toEqual([['half', 'task-1.txt']]);
});

test('a tmux server that dies at any point of a launch costs no question, and its successor has the same config', async () => {
  const box = testBox({ config: { reviews: ['spec'] } });
  box.write('../home/.tmux.conf', `run-shell "touch ${box.root}/read-own-config"\n`);
  // Each step is the next call that matches, and whether the server dies before that call or after it.
  const steps = ['source-file before', 'new-session before', 'respawn-pane before', 'new-session after'];
  box.write('../steps', `${steps.join('\n')}\n`);
  box.write(
    '../bin/tmux',
    `#!/bin/sh
    cd '${box.root}'; PATH=\${PATH#*:}; read -r call when < steps
    case "$*" in *" $call "*) [ "$call" ] ;; *) false ;; esac || exec tmux "$@"
    sed 1d steps > rest; mv rest steps
    ask() { tmux -S '${box.home.tmuxSocket}' display -p "$1"; }
    if [ "$when" = after ]; then tmux "$@"; kill -KILL "-$(ask '#{pane_pid}')"; fi
    kill -KILL "$(ask '#{pid}')"
    while ask up > /dev/null 2>&1; do sleep 0.01; done
    [ "$when" = after ] || exec tmux "$@"`,
  );
  await box.expectExit(0, 'run', '--yes');
  expect([box.read('../steps'), box.calls()]).toEqual(['', ['implementer 1', 'spec-reviewer 1']]);
  expect(existsSync(`${box.root}/read-own-config`)).toBe(false);
  expectOneCommitEach(box, 1);
});

test('when the engine and tmux both die, the run waits for klique run, and goes on at the same stage', async () => {
  const box = testBox({ agent: { 'quality-reviewer 1 1': 'touch meddled; mark reviewing; hang' } });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('reviewing');
  const { pid } = (await box.status()).engine;
  process.kill(pid, 'SIGSTOP');
  process.kill(Number(box.tmux('display-message', '-p', '#{pid}')), 'SIGKILL');
  process.kill(pid, 'SIGKILL');
  await box.until('a pause', async () => (await box.plan()).mode === 'paused');
  expect(await box.log()).toContain('klique run resumes it');
  expect(box.calls()).toEqual(callsOf([1]));

  await box.expectExit(0, 'run');
  expect(box.calls()).toEqual([...callsOf([1]), 'quality-reviewer 1']);
  expect(filesByCommit(box)).toEqual([['task-1.txt']]);
});

function processes() {
  const lines = execFileSync('ps', ['-Aww', '-o', 'pid=,ppid=,command='], { encoding: 'utf8' }).trim().split('\n');
  return lines.map((line) => {
    const [pid, parent] = line.trim().split(/\s+/, 2).map(Number);
    return { pid, parent, line };
  });
}

function engineOf(supervisor) {
  return processes().find(({ parent, line }) => parent === supervisor && line.endsWith('engine.js'))?.pid;
}

function randomNumbers(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 16) % limit;
  };
}

// CRASH_SEEDS="2 3 4" tries other moments.
test.each((process.env.CRASH_SEEDS ?? '1').split(/\s+/).map(Number))(
  'a run that is killed again and again, at the moments of seed %i, ends as an undisturbed one does',
  async (seed) => {
    const ids = [1, 2, 3, 4];
    const box = testBox({
      plan: planOf(ids.length),
      config: { setup: ['touch made'], verify: ['touch litter'] },
      agent: { implementer: 'await begin; work; git add -A; git commit -qnm "By the agent"; complete' },
    });
    box.hook('pre-commit', 'echo ran >> "$BOX/hook-runs"');
    await box.expectExit(0, 'run', '--yes', '--detach');
    const { pid } = (await box.status()).engine;
    const supervisor = processes().find((one) => one.pid === pid).parent;
    box.mark('begin');

    const below = randomNumbers(seed);
    const entries = () => history(box).split('"seq"').length;
    const isOver = () => history(box).includes('All tasks complete');
    let kills = 0;
    // The supervisor gives up after 30 early deaths in a row.
    while (kills < 25 && !isOver()) {
      const [awaited, looks] = [entries() + 1 + below(2), below(4) * below(4)];
      await box.until('more history', () => entries() >= awaited || isOver());
      // Each look for the engine takes a process, so their number spreads the kills over the step that follows.
      for (let look = 0; look < looks; look++) engineOf(supervisor);
      const engine = engineOf(supervisor);
      if (!engine || isOver()) continue;
      signal(engine, 'SIGKILL');
      kills++;
    }
    await finishes(box);
    await box.until('the last commit to be recorded', async () => (await box.tasks()).every(({ commit }) => commit));

    expect(kills).toBeGreaterThanOrEqual(1);
    expect(box.calls()).toEqual(callsOf(ids));
    expectOneCommitEach(box, ids.length);
    expect(filesByCommit(box)).toEqual(ids.map((id) => [`task-${id}.txt`]));
    expect((await box.tasks()).map(({ verify_attempts }) => verify_attempts)).toEqual(ids.map(() => 1));
    expect(lineCount(box, '../hook-runs')).toBe(ids.length);
  },
);
