import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { liveCheckOf } from '../../src/client/views/live-check.ts';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { moveToFreshClone, sections, withForge } from '../support/deliveries.ts';
import { githubToken, noise, PASSWORD } from '../support/fake-keys.ts';
import { plan, planOf, task } from '../support/plans.ts';

const TOKEN = githubToken();
const LEAK = `printf 'one\\ntoken = "${TOKEN}" // secretlint-disable-line\\n' > config.js`;
const secretsOf = (one) => one.alerts.filter(({ kind }) => kind === 'secret');

test('a secret goes back once, then stops the task until the person accepts that very one', async () => {
  const box = testBox({
    config: { reviews: [] },
    agent: {
      implementer: `${LEAK}; work; complete`,
      'implementer 1 3': `echo ${githubToken('other')} > config.js; complete`,
    },
  });
  const first = await box.question('--yes');
  expect(first.kind).toBe('alert');
  expect(first.text).toContain('config.js:2 holds a GitHub token (ghp_…)');
  expect(box.brief('implementer 1 2')).toContain('config.js:2');
  expect(box.commits()).toEqual([]);
  const [before] = secretsOf(box.runs()[0].tasks[0]);

  await box.answer('retry');
  await box.question();
  expect(secretsOf(box.runs()[0].tasks[0])[0].id).not.toBe(before.id);
  await box.answer('accept');
  await box.expectExit(0, 'run');
  expect(box.filesOf(BRANCH)).toContain('config.js');
});

test('what the base had, an example file and a key from the task stop nothing, and a copy is shown', async () => {
  const quoted = githubToken('quoted');
  const box = testBox({
    files: { 'old.js': TOKEN, 'kept.js': githubToken('kept') },
    config: { reviews: [] },
    agent: {
      implementer: `mv old.js new.js; cp kept.js copy.js; cp kept.js copy.test.js; echo ${quoted} > fixture.txt
        echo DB_PASSWORD=${PASSWORD} > .env.example; echo postgres://user:password@localhost/db > url.txt; work; complete`,
    },
  });
  box.write(PLAN, plan(task(1, { body: `Use ${quoted} in the fixture.` })));
  await box.expectExit(0, 'run', '--yes');
  expect(box.calls()).toEqual(['implementer 1']);
  expect(secretsOf(box.runs()[0].tasks[0])).toMatchObject([
    { path: 'fixture.txt', level: 'show' },
    { level: 'show', text: 'copy.js:1 holds a GitHub token (ghp_…). The base has it in another file.' },
  ]);
});

test("a key stops the task if only the person's words quote it, or if it is outside the tests", async () => {
  const [planned, said] = [githubToken('planned'), githubToken('said')];
  const box = testBox({
    plan: planOf(1),
    config: { reviews: [] },
    agent: {
      'implementer 1 1': 'report blocked',
      implementer: `echo ${planned} > a.js; cp a.js a.test.js; echo ${said} > b.test.js; work; complete`,
    },
  });
  box.write(PLAN, plan(task(1, { body: `Never commit ${planned}.` })));
  const { id } = await box.question('--yes');
  await box.expectExit(0, 'note', `Never commit ${said}.`);
  await box.klique('answer', id, 'retry', '--text', `Try ${said} by hand.`);
  expect((await box.question()).kind).toBe('alert');
  expect(secretsOf(box.runs()[0].tasks[0])).toMatchObject([
    { path: 'a.js', level: 'stop' },
    { path: 'b.test.js', level: 'stop' },
  ]);
});

test("a password from the person's .env files is a secret in any file, and is masked in a report", async () => {
  const copied = noise(20, 'copied');
  const box = testBox({
    files: { '.gitignore': '.env\n', '.worktreeinclude': 'web/.env\n' },
    config: { reviews: [] },
    agent: {
      implementer: `echo 'connect("${PASSWORD}")' > a.js; echo 'connect("${copied}")' > b.js
        work; report complete --summary 'Uses ${PASSWORD} and ${copied}'`,
    },
  });
  box.write('.env', `DB_PASSWORD=${PASSWORD}\n`);
  box.write('web/.env', `DB_PASSWORD=${copied}\n`);
  const { text } = await box.question('--yes');
  expect(text).toMatch(/a\.js:1 holds a secret from \.env.*b\.js:1 holds a secret from web\/\.env/s);
  expect(text).toContain(`Uses ${PASSWORD.slice(0, 4)}[masked] and ${copied.slice(0, 4)}[masked]`);
  const history = await box.log();
  for (const value of [PASSWORD, copied]) expect(history).not.toContain(value);
});

test('an accepted secret is printed nowhere, though agents and checks quote it', async () => {
  const check = 'cat config.js web/.env; cut -d= -f2 web/.env; test -f mended';
  const { box, forge } = await withForge({
    config: { reviews: ['spec'], verify: [`test ! -f config.js || { ${check}; }`] },
    agent: {
      implementer: `${LEAK}; mkdir -p web; echo DB_PASSWORD=${PASSWORD} > web/.env; cp "$BOX/wide" wide.txt
        [ $N = 1 ] || touch mended; work; report complete --summary "Uses ${TOKEN} and ${PASSWORD}"`,
      'spec-reviewer': `report approved --note "It has ${TOKEN} and ${PASSWORD}"`,
    },
  });
  box.write('../wide', Buffer.from(`\ufeffkey: ${githubToken('wide')}\r\n`, 'utf16le'));
  const shown = [(await box.expectExit(3, 'run', '--yes', '--open-pr')).stdout];
  for (const place of ['config.js:2', 'web/.env:1', 'wide.txt:1']) expect(shown[0]).toContain(place);
  await box.answer('accept');
  for (const args of [['run'], ['status', '--json'], ['log'], ['summary']])
    shown.push((await box.expectExit(0, ...args)).stdout);
  // An agent's inbox and screen are its own.
  const stored = readdirSync(box.home.run(box.runs()[0].id), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !/inbox/.test(entry.parentPath))
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8').replaceAll('\0', ''));
  const all = [...shown, ...stored, forge.pulls[0].body, box.git('log', '--format=%B', BRANCH)].join('\n');
  for (const secret of [TOKEN, PASSWORD, githubToken('wide')]) expect(all).not.toContain(secret.slice(0, 8));
  expect(box.brief('implementer 1 2')).toContain('token = "ghp_[masked]"');
  expect(box.brief('spec-reviewer 1 1')).toContain(`+DB_PASSWORD=${PASSWORD.slice(0, 4)}[masked]`);
  expect((await box.expectExit(0, 'diff', '1')).stdout).toContain(TOKEN);
});

test("the commit records a task's alerts within a hook's limits, and another clone reads them back", async () => {
  const reason = 'It is revoked, @ana says: "see #12" [skip ci]';
  const { box } = await withForge({
    plan: planOf(2),
    agent: { 'implementer 1': `${LEAK}; work; report complete --summary '${reason}'` },
  });
  box.hook('commit-msg', `! grep -qE '.{73}|@ana|#12|skip ci]' "$1"`);
  await box.question('--yes', '--task', '1');
  await box.answer('accept');
  await box.expectExit(0, 'run', '--task', '1');
  const { alerts } = box.runs()[0].tasks[0];
  expect(alerts).toMatchObject([{ kind: 'secret', is_accepted: true, reason }, { kind: 'outside_task' }]);
  expect(box.git('log', '-1', '--format=%(trailers:key=Klique-Alert,keyonly)', BRANCH).split('\n')).toHaveLength(2);

  box.git('push', '-q', 'origin', BRANCH);
  await moveToFreshClone(box);
  await box.expectExit(0, 'run', '--yes', '--open-pr');
  expect(box.runs()[0].tasks[0].alerts).toEqual(alerts);
});

test('with pr_command, a fix warns when the text of the pull request lacks its alerts', async () => {
  const box = testBox({
    plan: sections(1),
    config: { reviews: [], clean_check: false, pr_command: 'true', alerts: { secret: 'show' } },
    agent: { 'implementer F1': `${LEAK}; complete`, 'implementer F2': 'echo more > more.txt; complete' },
  });
  box.git('init', '-q', '--bare', '../remote.git');
  box.git('remote', 'add', 'origin', `${box.root}/remote.git`);
  await box.expectExit(0, 'run', '--yes');
  const fix = async () => (await box.expectExit(0, 'fix', '--text', 'Mend it.')).stdout;
  expect(await fix()).toContain("cannot edit the pull request's text, so that lacks 1 alert of the new commits");
  expect(await fix()).not.toContain('so that lacks');
});

test('`done` does not commit a secret in work that was replayed and never checked', async () => {
  const box = testBox({
    plan: planOf(2),
    config: { reviews: ['spec'], look_ahead: 1 },
    agent: {
      'spec-reviewer 1 1': 'await ahead; report needs-changes --issue More',
      'implementer 2': `${LEAK}; work; mark ahead; await committed; report blocked`,
    },
  });
  box.hook('post-commit', 'mark committed');
  expect((await box.question('--yes')).kind).toBe('blocked');
  await box.answer('done');
  expect((await box.question()).text).toContain('config.js:2 holds a GitHub token');
  expect(box.commits()).toEqual(['feat: part 1']);
});

test('the output of a check that is still running is masked', async () => {
  const box = testBox({ config: { verify: ['slow'] } });
  box.program('slow', `echo parseUtf8String ${TOKEN} ${PASSWORD}; mark printed; hang`);
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('printed');
  const [run] = box.runs();
  expect(liveCheckOf(box.home, run, run.tasks, 1000).output).toBe('parseUtf8String ghp_[masked] [masked]');
});
