import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { Connection } from '../../src/client/connection/connection.ts';
import { findProgram } from '../../src/system/environment/environment.ts';
import { BRANCH, PLAN } from '../support/box.ts';
import { finish, halfway, ON, QUICK, withFarHost } from '../support/far-host.ts';
import { plan, planOf, task } from '../support/plans.ts';
import { openScreen } from '../support/screen.ts';

const GIT_LFS = findProgram('git-lfs', { PATH: process.env.PATH }, '/');

describe('branches', () => {
  test("a commit of the person's is never replaced, and the work can be had all the same", async () => {
    const { box } = await halfway();
    const mine = box.git('commit-tree', '-p', BRANCH, '-m', 'Mine', `${BRANCH}^{tree}`);
    box.git('branch', '-f', BRANCH, mine);
    await finish(box);
    expect(box.git('rev-parse', BRANCH)).toBe(mine);
    const [, commit] = /has commits of its own, so it lacks the work from spare. To take that: git merge (\w+)/.exec(
      (await box.expectExit(0, 'status')).stdout,
    );
    await box.expectExit(0, 'clean', '--yes');
    box.git('gc', '-q', '--prune=now');
    expect(box.commits(commit)).toEqual(['feat: part 1', 'feat: part 2']);
    expect((await box.expectExit(0, 'recover')).stdout).toContain(commit);
  });

  test('one that is checked out moves only once the person has left it', async () => {
    const { box } = await halfway();
    box.git('switch', '-q', BRANCH);
    await finish(box);
    expect(box.commits()).toEqual(['feat: part 1']);
    expect(box.git('status', '--porcelain')).toBe('');
    expect((await box.expectExit(0, 'summary')).stdout).toContain(`Your ${BRANCH} is checked out in ${box.repo}`);
    box.git('switch', '-q', 'main');
    expect((await box.status()).plans[0].far.notes).toEqual([]);
    expect(box.commits()).toEqual(['feat: part 1', 'feat: part 2']);
    expect(box.git('for-each-ref', 'refs/klique/saved')).toBe('');
  });

  test("a merge there does not move the person's base, and says so", async () => {
    const { box } = withFarHost({ config: { ...QUICK, task_gate_mode: 'auto' } });
    const main = box.git('rev-parse', 'main');
    await box.expectExit(3, ...ON);
    await box.answer('yes');
    expect((await box.expectExit(3, 'run')).stdout).toContain('A merge is into the copy on spare.');
    await box.answer('merge');
    await finish(box);
    expect(box.git('rev-parse', 'main')).toBe(main);
    expect((await box.expectExit(0, 'status')).stdout).toContain(`To merge it here: git merge ${BRANCH}`);
    box.git('merge', '-q', BRANCH);
    expect((await box.status()).plans[0].far.notes).toEqual([]);
  });

  test.skipIf(!GIT_LFS)('the files that Git LFS has stored there come with their commits', async () => {
    const agent = { implementer: 'work; echo "version $KLIQUE_TASK" > new.bin; complete' };
    const files = { '.gitattributes': '*.bin filter=lfs diff=lfs -text\n' };
    const { box } = withFarHost({ plan: planOf(2), files, agent, config: QUICK });
    box.program('git-lfs', `exec '${GIT_LFS}' "$@"`);
    box.git('lfs', 'install', '--skip-repo');
    box.write('../far/.gitconfig', box.read('../home/.gitconfig'));
    await box.expectExit(0, ...ON, '--yes');
    await box.expectExit(0, 'clean', '--yes');
    expect(box.git('cat-file', 'blob', `${BRANCH}:new.bin`)).toContain('oid sha256:');
    const stored = (commit) => box.git('cat-file', '--filters', `${commit}:new.bin`);
    expect([stored(`${BRANCH}^`), stored(BRANCH)]).toEqual(['version 1', 'version 2']);
  });

  test('a run is not shown as finished while a cut has kept its last commit away', async () => {
    const { box, far } = await halfway();
    const hold = `if [ ! -e "$BOX/marks/cut" ]; then mark fetching; await cut; exit 1; fi`;
    const marks = `BOX='${box.root}'; . "$BOX/library.sh"`;
    box.write(
      '../bin/git',
      `#!/bin/sh\ncase "$*" in *unpack-objects*) ${marks}; ${hold} ;; esac\nexec '${inject('tools')}/git' "$@"\n`,
    );
    await box.expectExit(0, 'engine', 'stop');
    box.mark('go');
    await box.until('the end there', () => box.read(far.home().state).includes('"mode":"finished"'));
    await box.status();
    await box.marked('fetching');
    far.cut();
    box.mark('cut');
    const isCut = ({ far }) => far.unreachable?.problem.includes('Network is unreachable');
    const shown = await box.until('word of the outage', async () => (await box.status()).plans.find(isCut));
    expect([shown.mode, shown.far.notes]).toEqual(['running', []]);
    far.mend();
    await finish(box);
    expect(box.commits()).toEqual(['feat: part 1', 'feat: part 2']);
  });

  test('the work of a skipped task is saved here too', async () => {
    const { box } = await halfway();
    await box.expectExit(0, 'task', 'skip', '2');
    await finish(box);
    const [, id] = /klique recover (\w+)/.exec(await box.log());
    await box.expectExit(0, 'recover', id, '--branch', 'kept');
    expect(box.git('show', 'kept:task-2.txt')).toBe('task 2, attempt 1');
  });
});

describe('beside a run here', () => {
  test('each question has an id of its own, and an answer reaches only its run', async () => {
    const { box } = withFarHost({ files: { 'docs/plans/near.md': plan(task(5)) }, config: QUICK });
    await box.expectExit(3, ...ON, 'sample');
    await box.expectExit(3, 'run', 'near');
    expect((await box.expectExit(2, 'answer', 'yes')).stderr).toMatch(
      /Several questions are open: (q1, spare-q1|spare-q1, q1)\./,
    );
    await box.answer('spare-q1', 'yes');
    await box.expectExit(3, 'run', 'sample');
    expect(box.calls()).toEqual(['implementer 1']);
    const { plans, questions } = await box.status();
    expect(plans.map(({ path }) => path)).toEqual([`${PLAN}@spare`, 'docs/plans/near.md']);
    expect(questions.map(({ id }) => id)).toEqual(['spare-q2', 'q1']);
    expect((await box.expectExit(2, 'answer', 'spare-q1', 'no')).stderr).toContain('You answered spare-q1 with yes');
  });

  test("a question's id does not come again on a site that was cleaned away and made anew", async () => {
    const { box } = withFarHost({ files: { 'docs/plans/other.md': plan(task(5)) }, config: QUICK });
    await box.expectExit(3, ...ON, 'sample');
    await box.answer('spare-q1', 'no');
    await box.expectExit(0, 'clean', '--yes');
    await box.expectExit(3, ...ON, 'other');
    expect((await box.expectExit(2, 'answer', 'spare-q1', 'yes')).stderr).toContain('Open now: spare-q2.');
  });

  test('an agent cannot steer a far run, from here or from there', async () => {
    const files = { 'docs/plans/near.md': plan(task(5)) };
    const attempt = (name) => `"$KLIQUE_BIN" -C "$(cat "$BOX/${name}")" stop sample 2> "$BOX/said-${name}"`;
    const agent = {
      'implementer 1': `await go; KLIQUE_HOME=$(cat "$BOX/home-there") ${attempt('there')}; mark tried; hang`,
      'implementer 5': `${attempt('here')}; work; complete`,
    };
    const { box, far } = withFarHost({ files, agent, config: QUICK });
    await box.expectExit(0, ...ON, 'sample', '--yes', '--detach');
    box.write('../here', box.repo);
    box.write('../there', far.checkout());
    box.write('../home-there', far.home().folder);
    await box.expectExit(0, 'run', 'near', '--yes');
    box.mark('go');
    await box.marked('tried');
    for (const name of ['here', 'there'])
      expect(box.read(`../said-${name}`)).toContain('Only the person steers klique');
    expect((await box.status()).plans[0].mode).toBe('running');
  });

  test('a run here goes on while a host hangs', async () => {
    const { box, far } = await halfway({ files: { 'docs/plans/near.md': plan(task(5)) } });
    box.mark('ssh-hangs');
    far.cut();
    const stopping = box.klique('stop', 'sample');
    await box.expectExit(0, 'run', 'near', '--yes');
    expect((await box.status()).plans.map(({ mode, far }) => [mode, Boolean(far?.unreachable)])).toEqual([
      ['running', true],
      ['finished', false],
    ]);
    box.mark('ssh-goes-on');
    expect((await stopping).stderr).toContain('spare cannot be reached');
  });
});

describe('following', () => {
  test('pause, note and resume', async () => {
    const { box } = await halfway();
    await box.expectExit(0, 'note', 'Keep it short');
    expect((await box.expectExit(0, 'pause')).stdout).toContain(`To go on: klique run ${PLAN}@spare`);
    box.mark('go');
    await box.until('the pause', async () =>
      (await box.status()).plans.some(({ mode, busy }) => mode === 'paused' && !busy),
    );
    expect((await box.status()).plans[0].notes).toEqual(['Keep it short']);
    await box.expectExit(0, 'run');
    expect(box.commits()).toHaveLength(2);
  });

  test("a follower outlives this machine's engine and the site's", async () => {
    const { box, far } = await halfway();
    const following = box.klique('run');
    await box.until('the follower', () => following.output() !== '');
    await box.killEngine();
    const engine = await Connection.find(far.home());
    process.kill(engine.pid, 'SIGKILL');
    box.mark('go');
    expect((await following).code).toBe(0);
    expect(box.calls()).toEqual(['implementer 1', 'implementer 2']);
  });

  test('what ended while this machine was away is there at the next look, and needs no host after that', async () => {
    const { box, far } = await halfway();
    await box.expectExit(0, 'engine', 'stop');
    box.mark('go');
    await box.until('the end there', () => box.read(far.home().state).includes('"mode":"finished"'));
    expect(box.commits()).toEqual(['feat: part 1']);
    await finish(box);
    far.cut();
    const calls = box.read('../ssh-calls');
    expect((await box.expectExit(0, 'diff', '2')).stdout).toContain('+task 2, attempt 1');
    const summary = JSON.parse((await box.expectExit(0, 'summary', '--json')).stdout);
    expect(summary).toMatchObject({
      far: { host: 'spare', unreachable: null },
      totals: { done: 2, usage: { attempts: 2 } },
    });
    expect(summary.tasks[1].checks).toMatchObject([{ command: 'test -f task-2.txt', passed: true }]);
    expect(box.read('../ssh-calls')).toBe(calls);
  });

  test('a login that is refused is tried again only when the person asks', async () => {
    const { box, far } = await halfway();
    far.cut('me@spare: Permission denied (publickey).');
    await box.until('the engine to give up and leave', () => !existsSync(box.home.engineSocket));
    const calls = () => box.read('../ssh-calls').trimEnd().split('\n').length;
    expect(calls()).toBe(2);
    await box.until('the cure', async () =>
      (await box.expectExit(0, 'status')).stdout.includes('with no prompt: ssh spare true'),
    );
    far.mend();
    await finish(box);
  });

  test('after a restart of the host, serve --resume lets the run go on', async () => {
    const { box, far } = await halfway();
    far.cut();
    await (await Connection.find(far.home())).shutDown(false);
    box.tmux('-S', far.home().tmuxSocket, 'kill-server');
    box.mark('go');
    const env = { ...box.env, HOME: join(box.root, 'far') };
    expect(spawnSync(join(far.folder(), 'klique'), ['serve', '--resume'], { env }).status).toBe(0);
    far.mend();
    await finish(box);
    expect(box.commits()).toHaveLength(2);
  });

  test('after a restart of the host, no status passes the run off as at work', async () => {
    const { box, far } = await halfway();
    await box.expectExit(0, 'engine', 'stop');
    await (await Connection.find(far.home())).shutDown(false);
    box.tmux('-S', far.home().tmuxSocket, 'kill-server');
    // The engine there takes until the mark to start.
    box.program(
      'tmux',
      `: > '${box.root}/marks/asked'; BOX='${box.root}'; await up; exec '${inject('tools')}/tmux' "$@"`,
    );
    box.write('../bin/tmux', box.read('../bin/tmux').replace('$BOX/library.sh', `${box.root}/library.sh`));
    await box.status();
    await box.marked('asked');
    expect((await box.status()).plans[0].far.unreachable).toMatchObject({ problem: 'It has not answered yet.' });
    box.mark('up');
    const heard = await box.until('an answer', async () =>
      (await box.status()).plans.find((one) => !one.far.unreachable),
    );
    expect(heard.mode).toBe('paused');
  });

  test('a run goes on when the engine there has been stopped', async () => {
    const { box, far } = await halfway();
    await (await Connection.find(far.home())).shutDown(false);
    await finish(box);
    expect(box.calls()).toEqual(['implementer 1', 'implementer 2']);
  });

  test('a run stays in its folder when the config names another, which the next run gets', async () => {
    const { box } = await halfway({ files: { 'docs/plans/other.md': plan(task(5)) } });
    await box.expectExit(0, 'engine', 'stop');
    box.configure({ ...QUICK, hosts: { spare: { kind: 'ssh', folder: 'big' } } });
    await box.expectExit(0, 'run', '--yes', '--detach');
    await finish(box);
    expect(box.calls()).toEqual(['implementer 1', 'implementer 2']);
    expect(existsSync(join(box.root, 'far', 'big'))).toBe(false);
    await box.expectExit(0, ...ON, 'other', '--yes');
    expect((await box.status()).plans[1].far.folder).toContain('/far/big/');
  });

  test('a patch of some megabytes comes byte for byte', async () => {
    const agent = {
      implementer: "seq 400000 > task-1.txt; printf '\\377\\376 not UTF-8\\n' >> task-1.txt; mark began; hang",
    };
    const { box, far } = withFarHost({ agent, config: QUICK });
    await box.expectExit(0, ...ON, '--yes', '--detach');
    await box.marked('began');
    const diff = (command) =>
      spawnSync('/bin/sh', ['-c', command], { cwd: box.repo, env: box.env, maxBuffer: 2 ** 26 }).stdout;
    const there = diff(`${far.folder()}/klique -C ${far.checkout()} diff`);
    expect(there.length).toBeGreaterThan(2 ** 21);
    expect(diff('klique diff').equals(there)).toBe(true);
  });

  test('the screen shows the pane there, says when the host is away, and answers a gate', async () => {
    const agent = { implementer: 'echo "At work on $FAR_LOGIN"; await go; work; complete' };
    const { box, far } = withFarHost({ agent, config: QUICK });
    await box.expectExit(3, ...ON);
    await box.answer('yes');
    const screen = await openScreen(box, { first: 'At work on theirs' });
    await screen.sees('sample@spare');
    far.cut();
    await screen.sees('unreachable since');
    box.mark('go');
    far.mend();
    await screen.sees('1 question');
    screen.press('o');
    await screen.sees('Question spare-q2');
    await screen.sees('task-1.txt');
    screen.press('y');
    await screen.sees('1/1 done');
    expect(box.commits()).toEqual(['feat: part 1']);
  });
});

describe('a site that is not to be trusted', () => {
  /** Changes the run in the site's own state, while its engine is down. */
  async function tamper(change) {
    const { box, far } = withFarHost({ config: QUICK });
    await box.expectExit(3, ...ON);
    await box.answer('yes');
    await box.expectExit(3, 'run');
    await box.expectExit(0, 'pause');
    await box.expectExit(0, 'engine', 'stop');
    await (await Connection.find(far.home()))?.shutDown(false);
    const state = JSON.parse(box.read(far.home().state));
    change(Object.values(state.plans)[0], box);
    box.write(far.home().state, JSON.stringify(state));
    return { box, result: await box.klique('note', 'Read it again') };
  }

  test.each([
    ['a path for an id', (run) => Object.assign(run, { id: '../../out' })],
    ['an option for a commit', (run) => Object.assign(run.tasks[0], { commit: '--output=out' })],
    ["a question id of this machine's", (run) => Object.assign(run.tasks[0].work.question, { id: 'q1' })],
  ])('is not believed when it gives %s', async (_, change) => {
    const { box, result } = await tamper(change);
    expect(result.stderr).toMatch(/gave no usable answer|an id that is not its own/);
    expect((await box.status()).questions.map(({ id }) => id)).toEqual(['spare-q2']);
    await box.expectExit(0, 'summary');
    expect([...readdirSync(box.root), ...readdirSync(box.repo)]).not.toContain('out');
  });

  test("cannot move a branch of the person's that the run did not begin on", async () => {
    const { box } = await tamper((run, box) => {
      box.git('branch', 'release');
      const tip = box.git('-C', run.repo, 'commit-tree', '-p', 'main', '-m', 'Theirs', 'main^{tree}');
      Object.assign(run.deliveries[0], { branch: 'release', tip });
    });
    expect((await box.expectExit(0, 'status')).stdout).toContain('Your release');
    expect(box.commits('release')).toEqual([]);
  });

  test("runs the person's notify_command there, and never here", async () => {
    const { box } = withFarHost({
      config: { ...QUICK, notify_command: 'echo "$KLIQUE_QUESTION_ID $FAR_LOGIN" >> "$BOX/told"' },
    });
    box.program('notify-send', 'echo "$3" | head -n 1 >> "$BOX/desktop"');
    await box.expectExit(3, ...ON);
    await box.answer('yes');
    await box.until('both', () => existsSync(join(box.root, 'desktop')) && box.read('../told').includes('q2'));
    expect(box.read('../told')).toBe('spare-q1 theirs\nspare-q2 theirs\n');
    expect(box.read('../desktop')).toBe('Task 1: Part 1 — approved\n');
  });
});

describe('klique clean', () => {
  test('removes a finished run, and leaves one that is not, with its site', async () => {
    const { box, far } = await halfway({ files: { 'docs/plans/done.md': plan(task(5)) } });
    await box.expectExit(0, ...ON, 'done', '--yes');
    const worktrees = () =>
      readdirSync(far.home().worktrees).filter((name) => readdirSync(join(far.home().worktrees, name)).length > 0);
    expect(worktrees()).toHaveLength(2);
    const { items } = JSON.parse((await box.expectExit(0, 'clean', '--yes', '--json', '--older-than', '0')).stdout);
    expect(items.map(({ label, removed, stays }) => [label, removed, stays])).toEqual([
      [`${PLAN}@spare`, false, 'it is under way'],
      ['docs/plans/done.md@spare', true, null],
    ]);
    expect(worktrees()).toHaveLength(1);
    expect(box.commits('klique/done')).toEqual(['feat: part 5']);

    // With its branch deleted here, nothing of it is left there to go on from.
    box.git('branch', '-qD', 'klique/done');
    await box.expectExit(0, ...ON, 'done', '--yes');
    expect(box.calls().filter((call) => call === 'implementer 5')).toHaveLength(2);
    await finish(box);
  });

  test('fetches what was committed or left in the worktree there after the run had finished', async () => {
    const { box, far } = withFarHost({ config: QUICK });
    await box.expectExit(0, ...ON, '--yes');
    const worktree = (await box.status()).plans[0].deliveries[0].worktree.replace(/^spare:/, '');
    box.git('-C', worktree, 'commit', '-q', '--allow-empty', '-m', 'By hand');
    box.write(join(worktree, 'left.txt'), 'left');
    await box.expectExit(0, 'clean', '--yes');
    expect(far.folder()).toBeUndefined();
    expect(box.commits()).toEqual(['feat: part 1', 'By hand']);
    const saved = box.git('for-each-ref', '--format=%(objectname)', 'refs/klique/saved');
    expect(box.git('show', `${saved}:left.txt`)).toBe('left');
  });

  test('keeps the record while the host is away, and --gone forgets a host that has left the config', async () => {
    const { box, far } = withFarHost({ config: QUICK });
    await box.expectExit(0, ...ON, '--yes');
    far.cut();
    expect((await box.expectExit(1, 'clean', '--yes')).stdout).toContain('stays after all: spare cannot be reached');
    await box.expectExit(0, 'clean', '--gone', '--yes');
    expect((await box.status()).plans).toHaveLength(1);
    box.configure(QUICK);
    await box.expectExit(0, 'clean', '--gone', '--yes');
    expect((await box.status()).plans).toEqual([]);
    expect(existsSync(far.checkout())).toBe(true);
  });

  test('a run that was deleted there is shown so, and goes on from what was fetched', async () => {
    const { box, far } = await halfway();
    far.cut();
    await (await Connection.find(far.home())).shutDown(false);
    box.tmux('-S', far.home().tmuxSocket, 'kill-server');
    rmSync(far.folder(), { recursive: true, maxRetries: 10 });
    far.mend();
    await box.until('the news', async () =>
      (await box.expectExit(0, 'status')).stdout.includes('spare no longer has this run'),
    );
    expect((await box.expectExit(1, 'note', 'Too late')).stderr).toContain('spare no longer has this run.');
    expect(existsSync(join(far.folder(), 'checkouts'))).toBe(false);
    box.mark('go');
    await box.expectExit(0, 'run', '--yes');
    expect(box.commits()).toEqual(['feat: part 1', 'feat: part 2']);
    expect(box.calls()).toEqual(['implementer 1', 'implementer 2', 'implementer 2']);
  });
});
