import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { TmuxServer } from '../../src/system/tmux/server.ts';
import { BRANCH, PLAN } from '../support/box.ts';
import { branchOf, sections, statuses, TASKS_JSON } from '../support/deliveries.ts';
import { ON, QUICK, withFarHost } from '../support/far-host.ts';
import { plan, planOf, task } from '../support/plans.ts';

const HELD = { 'implementer 1': 'mark began; await go; work; complete' };

/** Whether any file on the far side holds this text. Commits are compressed, and are not searched. */
function isThere(box, text) {
  const files = readdirSync(join(box.root, 'far'), { recursive: true, withFileTypes: true });
  return files.some((file) => file.isFile() && readFileSync(join(file.parentPath, file.name), 'latin1').includes(text));
}

describe('what leaves this machine', () => {
  const privateBox = (host) => {
    const files = { '.gitignore': '*.env\n', '.worktreeinclude': '*.env\n' };
    const agent = { implementer: 'echo "[$NAMED] [$OTHER]" $(cat *.env) > "$BOX/seen-$KLIQUE_TASK"; work; complete' };
    const made = withFarHost({
      plan: planOf(2),
      host,
      files,
      agent,
      config: QUICK,
      env: { NAMED: 'one', OTHER: 'two' },
    });
    made.box.write('named.env', 'first-content');
    made.box.write('other.env', 'second-content');
    return made;
  };

  test('a named variable and file go only with the yes, and no others go at all', async () => {
    const { box, far } = privateBox({ env: ['NAMED', 'UNSET'], files: ['named.env'] });
    const { stdout } = await box.expectExit(3, ...ON);
    expect(stdout).toContain('these variables of yours: NAMED\n');
    expect(stdout).toContain('these files: named.env\n');
    expect(stdout).toContain('unless the host\'s "files" names them: other.env\n');
    expect(isThere(box, 'first-content')).toBe(false);
    const held = await new TmuxServer(far.home().tmuxSocket).keptEnvironment(readdirSync(far.home().path('runs'))[0]);
    expect([held.FAR_LOGIN, held.NAMED]).toEqual(['theirs', undefined]);

    // The run gets the variables of the shell that asked for it.
    expect((await box.kliqueWith({ env: { NAMED: 'of another shell' } }, 'answer', 'yes')).code).toBe(0);
    await box.expectExit(3, 'run');
    expect(box.read('../seen-1')).toBe('[one] [] first-content\n');

    box.configure({
      ...QUICK,
      hosts: { spare: { kind: 'ssh', env: ['NAMED', 'OTHER'], files: ['named.env', 'other.env'] } },
    });
    const resumed = await box.expectExit(3, 'run');
    await box.answer('yes');
    await box.expectExit(3, 'run');
    expect(resumed.stdout).toContain("not sent, as the run's start question did not show them: OTHER, other.env");
    expect(box.read('../seen-2')).toBe('[one] [] first-content\n');
    expect(isThere(box, 'second-content')).toBe(false);
  });

  test('a no sends nothing private, and leaves no run', async () => {
    const { box } = privateBox({ env: ['NAMED'], files: ['named.env'] });
    await box.expectExit(3, ...ON);
    await box.answer('no');
    expect(isThere(box, 'first-content')).toBe(false);
    expect((await box.status()).plans).toEqual([]);
  });

  test('--yes prints what goes with it', async () => {
    const { box } = privateBox({ env: ['NAMED'], files: ['named.env'] });
    const { stdout } = await box.expectExit(0, ...ON, '--yes');
    expect(stdout).toContain('these variables of yours: NAMED');
    expect(stdout).toContain('these files: named.env');
    expect(box.read('../seen-1')).toBe('[one] [] first-content\n');
  });

  test("the plan's links go, but not one that git ignores, another branch, or a remote's password", async () => {
    const text = plan('See [the design](../design.md), docs/private.md and [this](link.md).', task(1));
    const { box, far } = withFarHost({ plan: text, files: { '.gitignore': 'private.md\n' }, config: QUICK });
    box.write('docs/design.md', 'the design');
    box.write('docs/private.md', 'ignored-content');
    box.write('notes.md', 'unrelated-content');
    symlinkSync('../private.md', join(box.repo, 'docs/plans/link.md'));
    box.write('../key', 'outside-content');
    symlinkSync(join(box.root, 'key'), join(box.repo, '.worktreeinclude'));
    const other = box.git('commit-tree', '-m', 'Private', 'HEAD^{tree}');
    box.git('branch', 'private', other);
    box.git('remote', 'add', 'origin', 'https://me:hunter2-token@forge.example/me/repo.git');
    box.git('remote', 'add', 'fork', 'ssh://git@forge.example:2222/me/repo.git');
    box.hook('pre-commit', 'exit 1');

    const { stdout } = await box.expectExit(3, ...ON);
    expect(stdout).toContain('with these uncommitted files: docs/design.md\n');
    expect(stdout).toContain('names them: .worktreeinclude, docs/private.md\n');
    expect(stdout).toContain('only if "setup" installs them: pre-commit\n');
    const there = (...args) => box.git('-C', far.checkout(), ...args);
    expect(box.read(join(far.checkout(), 'docs/design.md'))).toBe('the design');
    expect(
      ['ignored-content', 'unrelated-content', 'outside-content', 'hunter2'].filter((text) => isThere(box, text)),
    ).toEqual([]);
    expect(there('remote', 'get-url', '--push', 'origin')).toBe('https://forge.example/me/repo.git');
    expect(there('remote', 'get-url', 'fork')).toBe('ssh://git@forge.example:2222/me/repo.git');
    expect(() => there('cat-file', '-e', other)).toThrow();
    expect(JSON.parse(box.read(far.home().path('config.json')))).not.toHaveProperty('hosts');
  });

  test('a run that goes on names the uncommitted files that are new to it', async () => {
    const { box } = withFarHost({ files: { '.gitignore': '.klique/\n' }, agent: HELD, config: QUICK });
    await box.expectExit(0, ...ON, '--yes', '--detach');
    box.write(PLAN, plan('See docs/draft.md', task(1)));
    box.write('docs/draft.md', 'a draft');
    box.write('.klique/config.json', '{}');
    const notes = async () => {
      await box.expectExit(0, 'run', '--detach');
      return (await box.status()).plans[0].far.notes;
    };
    expect(await notes()).toEqual(['These uncommitted files were sent too: docs/draft.md, .klique/config.json']);
    expect(await notes()).toEqual([]);
  });

  test('a finished run that keeps its --yes keeps the variables of that yes, and gets no others', async () => {
    const { box } = privateBox({ env: ['NAMED'] });
    await box.expectExit(0, ...ON, '--yes');
    box.write(PLAN, planOf(3));
    box.configure({ ...QUICK, hosts: { spare: { kind: 'ssh', env: ['NAMED', 'OTHER'] } } });
    expect((await box.expectExit(0, ...ON)).stdout).toContain('did not show them: OTHER');
    expect(box.read('../seen-3')).toBe('[one] []\n');
  });

  test("what the person's git ignores is not committed there", async () => {
    const agent = { implementer: 'work; touch a.local b.global wanted.global; complete' };
    const { box } = withFarHost({ agent, config: QUICK });
    box.write('../home/.config/git/ignore', '*.global');
    box.write('.git/info/exclude', '*.local\n!wanted.global\n');
    await box.expectExit(0, ...ON, '--yes');
    expect(box.filesOf(BRANCH)).toEqual(['task-1.txt', 'wanted.global']);
  });

  test('a dry run says what would go, and connects to nothing', async () => {
    const { box } = privateBox({ env: ['NAMED'] });
    expect((await box.expectExit(0, ...ON, '--dry-run')).stdout).toContain('these variables of yours: NAMED');
    expect(existsSync(join(box.root, 'ssh-calls'))).toBe(false);
  });
});

describe('refusals', () => {
  test("a repository's config cannot name a host", async () => {
    const files = { '.klique/config.json': JSON.stringify({ hosts: { theirs: { kind: 'ssh' } } }) };
    const { box } = withFarHost({ files });
    expect((await box.expectExit(2, 'run', '--on', 'theirs')).stderr).toContain(
      'has no host "theirs".\nIts hosts are: spare.',
    );
    expect((await box.expectExit(3, 'run')).stdout).toContain('"hosts" counts only in your own config');
    expect(existsSync(join(box.root, 'ssh-calls'))).toBe(false);
  });

  test.each([
    ['large.bin', 'over the limit of 20'],
    ['../outside', 'names ../outside, which is outside the repository'],
  ])('the file %s is not sent', async (file, problem) => {
    const { box } = withFarHost({ host: { files: [file] } });
    box.write('large.bin', '');
    truncateSync(join(box.repo, 'large.bin'), 2 ** 31);
    expect((await box.expectExit(2, ...ON)).stderr).toContain(problem);
    expect(existsSync(join(box.root, 'ssh-calls'))).toBe(false);
  });

  test('a destination cannot be an option of ssh', async () => {
    const { box } = withFarHost({ host: { destination: '-oProxyCommand=x' } });
    expect((await box.expectExit(2, ...ON)).stderr).toContain(
      'hosts.spare.destination: expected what you would give to ssh',
    );
  });

  test('a filter that the host lacks refuses the run, so that nothing is committed in plain text', async () => {
    const agent = { implementer: 'work; echo word > new.secret; complete' };
    const { box } = withFarHost({ plan: planOf(1), agent, config: QUICK });
    const filter = '[filter "cipher"]\nclean = tr a-z n-za-m\nsmudge = tr a-z n-za-m\n';
    box.write('.git/config', box.read('.git/config') + filter);
    box.write('.gitattributes', '*.secret filter=cipher\n');
    box.write('old.secret', 'text\n');
    box.commitAll('Encrypt');
    expect((await box.expectExit(2, ...ON, '--yes')).stderr).toContain('On spare: git lacks the filter "cipher"');
    expect((await box.status()).plans).toEqual([]);

    box.write('../far/.gitconfig', filter);
    await box.expectExit(0, ...ON, '--yes');
    expect(box.git('cat-file', 'blob', `${BRANCH}:new.secret`)).toBe('jbeq');
  });

  test('it says what the host lacks, and "path" cures that', async () => {
    const { box, far } = withFarHost({ config: QUICK });
    box.write('../far/.profile', 'export PATH=/nowhere\n');
    expect((await box.expectExit(1, ...ON)).stderr).toContain(
      "It lacks Node and git, as far as its login shell's PATH shows.",
    );
    expect((await box.status()).plans).toEqual([]);

    box.write('../far/old/node', `#!/bin/sh\nexec ${process.execPath} -r "$HOME/old/version.cjs" "$@"\n`);
    box.write('../far/old/version.cjs', "Object.defineProperty(process.versions, 'node', { value: '18.19.0' });");
    const withPath = (...path) => box.configure({ ...QUICK, hosts: { spare: { ...far.hosts.spare, path } } });
    withPath('~/old', inject('tools'));
    expect((await box.expectExit(1, 'doctor', '--on', 'spare')).stdout).toContain(
      'It lacks Node 20.17 or later (it has 18.19.0)',
    );

    withPath(inject('tools'));
    expect((await box.expectExit(2, ...ON)).stderr).toMatch(/^klique: On spare: .*agent/);
    expect((await box.status()).plans).toEqual([]);
    withPath(inject('tools'), join(box.root, 'bin'));
    await box.expectExit(0, 'doctor', '--on', 'spare');
    await box.expectExit(0, ...ON, '--yes');
  });
});

describe('klique run again', () => {
  test('sends the edited plan, unless the checkout has switched branch', async () => {
    const { box } = withFarHost({ agent: HELD, config: QUICK });
    await box.expectExit(0, ...ON, '--yes', '--detach');
    const titles = async () => (await box.status()).plans[0].tasks.map(({ title }) => title);

    box.git('switch', '-qc', 'elsewhere');
    box.write(PLAN, planOf(3));
    expect((await box.expectExit(0, 'run', '--detach')).stdout).toContain(
      'Your checkout has left main, so the plan was not sent again.',
    );
    expect(await titles()).toEqual(['Part 1']);
    box.git('switch', '-q', 'main');
    box.write(PLAN, planOf(2));
    expect((await box.expectExit(0, 'status')).stdout).toContain('has changed here since it was sent');
    box.mark('go');
    await box.expectExit(0, 'run', '--yes');
    expect(box.commits()).toEqual(['feat: part 1', 'feat: part 2']);
  });

  test("does not undo what the site's tasks.json says of a completed section", async () => {
    const entry = (id, blockedBy) => ({ id, title: `Step ${id}`, status: 'pending', blocked_by: blockedBy });
    const files = { [TASKS_JSON]: JSON.stringify({ prs: [entry('1', []), entry('2', ['1'])] }) };
    const agent = { 'implementer 2': 'mark began; await go; work; complete' };
    const { box, far } = withFarHost({ plan: sections(1, 1), files, agent, config: QUICK });
    await box.expectExit(0, ...ON, '--yes', '--pr', '1');
    const there = () => statuses(box, join(far.checkout(), TASKS_JSON));
    expect(there()).toEqual(['completed', 'pending']);
    await box.expectExit(0, ...ON, '--detach');
    await box.marked('began');
    expect(there()[0]).toBe('completed');
    box.mark('go');
    await box.expectExit(0, ...ON);
    expect(box.commits(branchOf(2))).toEqual(['feat: part 1', 'feat: part 2']);
  });

  test('by a newer klique, installs that there, and the agent at work is not started again', async () => {
    const { box, far } = withFarHost({ agent: HELD, config: QUICK });
    await box.expectExit(0, ...ON, '--yes', '--detach');
    await box.marked('began');
    const [build] = readdirSync(join(far.folder(), 'builds'));
    const dist = join(box.root, 'newer');
    cpSync(inject('dist'), dist, { recursive: true, filter: (path) => !path.endsWith('/cache') });
    // The same length, and no hash that the code cache knows.
    const newer = build.replace(/^\d/, '9');
    for (const name of readdirSync(dist).filter((file) => file.endsWith('.js')))
      writeFileSync(join(dist, name), readFileSync(join(dist, name), 'utf8').replaceAll(build, newer));
    rmSync(box.home.path('cache'), { recursive: true, force: true });

    const following = box.kliqueWith({ bin: join(dist, 'klique.js') }, 'run');
    await box.until('the follower', () => following.output() !== '');
    expect(readdirSync(join(far.folder(), 'builds')).sort()).toEqual([build, newer]);
    box.mark('go');
    expect((await following).code).toBe(0);
    expect(box.calls()).toEqual(['implementer 1']);
    expect(box.commits()).toEqual(['feat: part 1']);
  });
});

describe('other ways to start', () => {
  test('klique do', async () => {
    const { box } = withFarHost({ plan: null, config: QUICK });
    await box.expectExit(3, 'do', '--on', 'spare', 'add a part');
    const [{ path, deliveries }] = (await box.status()).plans;
    expect(path).toMatch(/^do\/add-a-part-\w{4}@spare$/);
    await box.expectExit(0, 'run', path, '--yes');
    expect(box.commits(deliveries[0].branch)).toHaveLength(1);
    expect((await box.expectExit(0, 'summary', path)).stdout).toContain('1 of 1 task done');
  });

  test('a plan whose own name has an @ in it', async () => {
    const { box } = withFarHost({ files: { 'docs/plans/icons@web.md': plan(task(5)) }, config: QUICK });
    await box.expectExit(0, 'run', 'icons@web', '--yes');
    await box.expectExit(0, 'run', 'sample@spare', '--yes');
    expect((await box.status()).plans.map(({ path }) => path)).toEqual(['docs/plans/icons@web.md', `${PLAN}@spare`]);
  });

  test('a queue of plans, each on the one before', async () => {
    const files = { 'docs/plans/second.md': plan(task(2)) };
    const { box } = withFarHost({ files, agent: HELD, config: QUICK });
    await box.expectExit(0, 'queue', 'add', '--on', 'spare', '--stack', '--yes', 'sample', 'second');
    const { queue } = JSON.parse((await box.expectExit(0, 'queue', '--json')).stdout);
    expect(queue.map(({ path, stack_on }) => [path, stack_on])).toEqual([
      [`${PLAN}@spare`, null],
      ['docs/plans/second.md@spare', `${PLAN}@spare`],
    ]);
    box.mark('go');
    await box.until('both', async () => (await box.status()).plans.every(({ mode }) => mode === 'finished'));
    expect(box.commits('klique/second')).toEqual(['feat: part 1', 'feat: part 2']);
  });

  test('from a shallow clone, on an earlier commit, with a plan from outside it', async () => {
    const { box, far } = withFarHost({ plan: null, config: QUICK });
    for (const name of ['a', 'b', 'c']) box.git('commit', '-q', '--allow-empty', '-m', name);
    box.git('clone', '-q', '--depth=2', `file://${box.repo}`, '../clone/repo');
    box.repo = join(box.root, 'clone', 'repo');
    box.write(join(box.root, 'sample.md'), planOf(1));
    await box.expectExit(0, 'run', join(box.root, 'sample.md'), '--on', 'spare', '--base', 'HEAD~1', '--yes');
    expect(box.git('log', '--format=%s', BRANCH)).toBe('feat: part 1\nb');
    expect(box.git('-C', far.checkout(), 'fsck', '--no-dangling')).toBe('');
  });

  test("a second plan moves the site's checkout, and leaves the first one's edited plan alone", async () => {
    const { box } = withFarHost({ agent: HELD, config: QUICK });
    box.write(PLAN, planOf(2));
    await box.expectExit(0, ...ON, '--yes', '--detach');
    box.git('checkout', '-q', PLAN);
    box.write('docs/plans/second.md', plan(task(7)));
    box.git('rm', '-q', 'README.md');
    box.commitAll('Move on');
    await box.expectExit(0, ...ON, 'second', '--yes');
    expect(box.git('rev-parse', 'klique/second^')).toBe(box.git('rev-parse', 'main'));
    box.mark('go');
    await box.until('both', async () => (await box.status()).plans.every(({ mode }) => mode === 'finished'));
    expect(box.commits()).toEqual(['feat: part 1', 'feat: part 2']);
  });

  test('the sandbox setting and its flags count there', async () => {
    const { box } = withFarHost({ config: { ...QUICK, sandbox: true } });
    const agent = 'if echo x > "$HOME/outside"; then echo free; else echo confined; fi > task-1.txt';
    box.write('../bin/agent', `#!/bin/sh\n${agent}\n"$KLIQUE_BIN" report complete --summary Done\n`);
    await box.expectExit(0, ...ON, '--yes');
    await box.expectExit(0, ...ON, '--yes', '--no-sandbox', '--fresh', '--branch', 'second');
    expect([BRANCH, 'second'].map((branch) => box.git('show', `${branch}:task-1.txt`))).toEqual(['confined', 'free']);
  });
});
