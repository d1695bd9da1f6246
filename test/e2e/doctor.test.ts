import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkSigning } from '../../src/project/doctor/commits.ts';
import { checkDelivery } from '../../src/project/doctor/delivery.ts';
import { judgeSpace } from '../../src/project/doctor/machine.ts';
import { Git } from '../../src/system/git/git.ts';
import { testBox } from '../support/box.ts';
import { sections, withForge } from '../support/deliveries.ts';
import { listen } from '../support/stand-in-forge.ts';
import { isAlive } from '../support/until.ts';

/** Each subject's findings, as "LEVEL TEXT CURE" lines. */
async function doctor(box, code, options = {}) {
  const result = await box.kliqueWith(options, 'doctor', '--json');
  expect(result, result.stdout).toMatchObject({ code, stderr: '' });
  const found = {};
  for (const { subject, level, text, cure } of JSON.parse(result.stdout).findings)
    found[subject] = `${found[subject] ?? ''}${level} ${text} ${cure ?? ''}\n`;
  return found;
}

const marks = (box, ...names) => names.filter((name) => existsSync(join(box.root, 'marks', name)));

test('a sound set-up passes, and nothing is pushed, hooked, started or written', async () => {
  const { box, forge } = await withForge({ plan: sections(1), config: { verify: ['true'] } });
  box.hook('pre-push', 'mark hook');
  const { stdout } = await box.expectExit(0, 'doctor');
  expect(stdout).toMatch(/ok +git +\d[\s\S]*ok +tmux +\d[\s\S]*hooks +pre-push[\s\S]*Gitea takes your login/);
  expect(stdout).toMatch(/ok +push/);
  expect([marks(box, 'hook'), box.calls(), existsSync(box.home.path('engine'))]).toEqual([[], [], false]);
  expect(forge.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
});

test('each problem comes with its cure, and no secret is printed', async () => {
  const { box, forge } = await withForge({ plan: sections(1) });
  box.configure({ ...forge.config, default_program: 'API_KEY=in-the-config absent' });
  rmSync(join(box.env.HOME, '.gitconfig'));
  const locked = await listen((_, response) => response.writeHead(403).end());
  box.git('remote', 'set-url', '--push', 'origin', `${locked.replace('//', '//me:in-the-url@')}/team/app.git`);
  box.git('config', 'core.hooksPath', '.husky/_');
  box.git('config', 'commit.gpgsign', 'true');
  const found = await doctor(box, 1, { env: { GITEA_TOKEN: 'in-the-environment' } });
  expect(found).toMatchObject({
    identity: expect.stringMatching(/^problem .*git config --global user.name/s),
    signing: expect.stringMatching(/^problem .*gpg, which is not installed.*commit.gpgsign false/),
    hooks: expect.stringMatching(/^warning .*\.husky\/_.*runs no hook/),
    agent: expect.stringMatching(/^problem .*absent.*Install it/),
    push: expect.stringMatching(/^problem .*403.*credential helper/s),
    forge: expect.stringMatching(/^problem .*401.*GITEA_TOKEN/),
  });
  expect(JSON.stringify(found)).not.toContain('in-the-');
});

test('it still reports outside a repository, without git or tmux, and on a damaged state and config', async () => {
  const box = testBox();
  expect((await doctor(box, 1, { cwd: box.root })).repository).toMatch(/^problem .*git init/);
  const bare = await doctor(box, 1, { env: { PATH: join(box.root, 'bin') } });
  expect([bare.git, bare.tmux]).toEqual([expect.stringMatching(/^problem/), expect.stringMatching(/^warning/)]);
  box.write(box.home.state, '{');
  box.write('.klique/config.json', '{ "verfy": [] }');
  const { home, config, identity } = await doctor(box, 1);
  expect(home + config + identity).toMatch(/^problem .*damaged.*\nproblem .*Did you mean "verify".*\nok Test User/);
});

test("only a known CLI that the person's own set-up leads to is asked for its version", async () => {
  const box = testBox();
  box.program('codex', '[ -z "$PLANTED" ] || mark variable; echo "codex-cli 0.9.3"');
  box.program('wrapper', 'mark wrapper');
  box.write('tools/codex', '#!/bin/sh\n: > "$BOX/marks/planted"\n');
  const profiles = {
    a: { program: 'tools/codex' },
    b: { program: 'wrapper', adapter: 'codex' },
    c: { program: 'gone' },
  };
  box.write('.klique/config.json', JSON.stringify({ default_program: 'PLANTED=1 codex', profiles }));
  const { agent, trust } = await doctor(box, 0);
  expect(trust).toMatch(/^warning codex would stop to ask/);
  expect(agent).toMatch(/^warning codex 0\.9\.3 is older.*\nok .*was not run.*\nok wrapper.*\nwarning .*gone/);
  expect(marks(box, 'variable', 'wrapper', 'planted')).toEqual([]);
  box.configure({ fallback: 'c' });
  expect((await doctor(box, 1)).agent).toMatch(/problem The fallback's program, gone/);
});

test("a silent remote is given up on, and a token goes to no address that only the repository's config names", async () => {
  const box = testBox({ env: { GITEA_TOKEN: 'a-long-token' } });
  const requests = [];
  const silent = await listen(({ url }) => requests.push(url));
  box.program('transport', 'mark transport; hang');
  box.git('config', 'core.sshCommand', 'transport');
  box.git('config', 'ssh.variant', 'simple');
  box.git('remote', 'add', 'origin', '127.0.0.1:team/app.git');
  const check = (from_repo) => {
    const settings = { forge: 'gitea', forge_url: { url: silent, from_repo }, pr_command: null };
    return checkDelivery(new Git(box.repo, box.env), { push: 'origin', pr: 'origin' }, settings, 1000);
  };
  expect([(await check(true))[1].text, requests]).toEqual([expect.stringContaining('no login was tried'), []]);
  const late = { level: 'warning', text: expect.stringContaining('did not answer') };
  expect(await check(false)).toMatchObject([late, late]);
  const pid = await box.marked('transport');
  await box.until('the transport to end', () => !isAlive(pid));
});

test('signing needs a key that is there', async () => {
  const box = testBox();
  const check = () => checkSigning(new Git(box.repo, box.env), true);
  box.program('ssh-keygen', 'mark signer');
  box.program('gpg', '[ "$2 $4" = "--list-secret-keys Test User <test@example.com>" ]');
  box.git('config', 'commit.gpgsign', 'yes');
  expect((await check()).level).toBe('ok');
  box.git('config', 'user.signingkey', '~/key');
  expect((await check()).text).toContain('no secret key');
  box.git('config', 'gpg.format', 'ssh');
  expect((await check()).text).toContain('home/key does not exist');
  box.write('../home/key', '');
  expect([(await check()).level, marks(box, 'signer')]).toEqual(['ok', []]);
});

test('a full disk is a problem, and a nearly full one a warning', () => {
  expect([2 ** 20, 2 ** 29, 2 ** 31].map((free) => judgeSpace('/', free).level)).toEqual(['problem', 'warning', 'ok']);
});

test('the start question warns, and the forge is asked only for a run that would push', async () => {
  const { box, forge } = await withForge();
  box.env.GITEA_TOKEN = '';
  box.program('codex', 'mark codex');
  box.write('.git/hooks/pre-commit', 'not executable');
  const { stdout } = await box.expectExit(0, 'run', '--dry-run', '-p', 'codex');
  expect([stdout.includes('Warning: codex would stop to ask'), marks(box, 'codex')]).toEqual([true, []]);
  expect(stdout).toMatch(/Warning: git skips a hook.*\n +If it is meant to run: chmod/);
  expect([stdout.includes('token'), forge.requests]).toEqual([false, []]);
  const { kind, text } = await box.question('--open-pr');
  expect([kind, text]).toEqual(['start', expect.stringMatching(/Warning: Gitea needs a token\.\n {2}Make a token/)]);
});
