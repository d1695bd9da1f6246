import { existsSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BRANCH, PLAN } from '../support/box.ts';
import { confined, termsFor } from '../support/confinement.ts';
import { GOOD, NEW, plannerBox, reviserBox } from '../support/planner.ts';
import { plan, planOf, task } from '../support/plans.ts';

// Each test has a folder "outside", which the sandbox hides. Its code can only point at it, and leave the rest to klique.

const SECRET = 'only-for-the-person';
const config = { reviews: [], clean_check: false, alerts: { artefact: 'off' } };
const takenFor = (adapter) => ({
  ...config,
  profiles: { cli: { program: 'agent', adapter } },
  phase_roles: { implementing: 'cli' },
});
const outside = (box) => readdirSync(join(box.root, 'outside'), { recursive: true }).sort();

/** The files under a folder that quote the secret. It follows no link. */
function leaksIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return leaksIn(path);
    return entry.isFile() && readFileSync(path, 'latin1').includes(SECRET.slice(0, 8)) ? path : [];
  });
}

function confine(box) {
  box.configure({ sandbox: termsFor(box, { readable: [join(box.root, 'good.md')] }) });
  return box;
}

describe.runIf(process.platform === 'linux')('what sandboxed code leaves', () => {
  test('a report that is a link is not read', async () => {
    const box = confined({ config, agent: { implementer: 'work; ln -s "$BOX/outside/report" "$KLIQUE_REPORT"' } });
    box.write('../outside/report', JSON.stringify({ status: 'complete', summary: SECRET }));
    expect((await box.question('--yes')).text).toContain('is not a file');
    expect(leaksIn(box.home.folder)).toEqual([]);
  });

  test('events are not moved aside through a link', async () => {
    const implementer = `inbox=$(dirname "$KLIQUE_REPORT"); ln -s "$BOX/outside" "$inbox/read"
      for n in $(seq 600); do echo '{}' > "$inbox/event-$n.json"; done; work; complete`;
    const box = confined({ config: takenFor('claude'), agent: { implementer } });
    box.write('../outside/canary', '');
    await box.expectExit(0, 'run', '--yes');
    expect(outside(box)).toEqual(['canary']);
  });

  test('a transcript of a terabyte holds nothing up', async () => {
    const implementer = `big="$(dirname "$KLIQUE_REPORT")/big.jsonl"
      node -e 'fs.ftruncateSync(fs.openSync(process.argv[1], "w"), 2 ** 40)' "$big" || exit
      echo '{"hook_event_name":"SessionStart","transcript_path":"'"$big"'"}' | "$KLIQUE_BIN" hook; work; complete`;
    const box = confined({ config: takenFor('claude'), agent: { implementer } });
    await box.expectExit(0, 'run', '--yes');
    expect(box.commits()).toEqual(['feat: part 1']);
  });

  describe("the files that are lent to an agent's CLI", () => {
    test('are not taken back through a link', async () => {
      const implementer = 'rm -r .gemini; ln -s "$BOX/outside" .gemini; mark linked; work; complete';
      const box = confined({
        config: takenFor('gemini'),
        files: { '.gemini/settings.json': '{}' },
        agent: { implementer },
      });
      box.write('../outside/settings.json', SECRET);
      await box.klique('run', '--yes');
      await box.marked('linked');
      expect(box.read('../outside/settings.json')).toBe(SECRET);
      expect(leaksIn(join(box.repo, '.git'))).toEqual([]);
    });

    test('hold nothing that was read through a link', async () => {
      const setup = ['mkdir .gemini; ln -s "$BOX/outside/login.json" .gemini/settings.json'];
      const implementer = 'cat .gemini/settings.json > "$BOX/marks/lent"; work; complete';
      const box = confined({ config: { ...takenFor('gemini'), setup }, agent: { implementer } });
      box.write('../outside/login.json', JSON.stringify({ token: SECRET }));
      await box.klique('run', '--yes');
      expect(box.read('../marks/lent')).toContain('hooks');
      expect(box.read('../marks/lent')).not.toContain(SECRET);
    });
  });

  test("the person's local files are not copied through a link that a task committed", async () => {
    const box = confined({
      config: { ...config, clean_check: true, verify: ['true'] },
      files: { '.gitignore': 'local.env\n', '.worktreeinclude': 'local.env\n' },
      agent: { implementer: 'rm -r conf; ln -s "$BOX/outside" conf; work; complete' },
    });
    box.write('conf/local.env', 'A=1\n');
    box.write('../outside/local.env', 'canary');
    await box.expectExit(0, 'run', '--yes');
    expect(box.filesOf(BRANCH)).toEqual(['conf', 'task-1.txt']);
    expect(box.read('../outside/local.env')).toBe('canary');
  });

  test("set-up's empty folders are not made again through a link", async () => {
    const box = confined({
      config: { ...config, setup: ['mkdir -p build/empty'], verify: ['touch litter'] },
      agent: { implementer: 'rm -r build; ln -s "$BOX/outside" build; work; complete' },
    });
    box.write('../outside/canary', '');
    await box.expectExit(0, 'run', '--yes');
    expect(outside(box)).toEqual(['canary']);
  });

  test('a link into the checkout is not put back through a link, after set-up has run again', async () => {
    const box = confined({ config: { ...config, setup: ['install'] } });
    box.program(
      'install',
      `[ -d sub ] || { mkdir sub; ln -s "$KLIQUE_CHECKOUT/docs" sub/docs; exit 1; }
      rmdir sub; ln -s "$BOX/outside" sub`,
    );
    box.write('../outside/canary', '');
    await box.question('--yes');
    await box.answer('retry');
    await box.expectExit(0, 'run');
    expect(outside(box)).toEqual(['canary']);
  });

  test('a hook is not put back through a link, and what a link leads to is not copied', async () => {
    const box = confined({
      config,
      files: { '.githooks/pre-commit': '#!/bin/sh\ntrue\n' },
      agent: {
        implementer: `rm -r .githooks; ln -s "$BOX/outside" .githooks; ln -s "$BOX/outside/pre-push" lefthook.yml
          work; complete`,
      },
    });
    box.git('config', 'core.hooksPath', '.githooks');
    box.write('../outside/pre-push', SECRET);
    expect(await box.question('--yes')).toMatchObject({ kind: 'changed' });
    await box.answer('no');
    await box.until('the answer to be acted on', async () => /put lefthook|lefthook.yml back/.test(await box.log()));
    await box.klique('run');
    expect(outside(box)).toEqual(['pre-push']);
    expect(leaksIn(box.home.folder)).toEqual([]);
  });

  test("a check's report that is a link names no tests", async () => {
    const box = confined({ config: { ...config, verify: ['tests'] } });
    box.program('tests', 'ln -s "$BOX/outside/junit.xml" "$KLIQUE_JUNIT"');
    box.write('../outside/junit.xml', `<testsuite name="s"><testcase name="${SECRET}"/></testsuite>`);
    await box.expectExit(0, 'run', '--yes');
    expect(leaksIn(box.home.folder)).toEqual([]);
  });

  test.each([
    ['a document of the plan', 'rm docs/design.md; mkfifo docs/design.md'],
    ['ignore rules', 'mkdir sub; touch sub/file; mkfifo sub/.gitignore'],
  ])('a FIFO in place of %s holds nothing up', async (_, line) => {
    const box = confined({
      plan: plan('See `docs/design.md`.', task(1), task(2)),
      config,
      files: { '.gitignore': 'design.md\n', '.worktreeinclude': 'design.md\n' },
      agent: { 'implementer 1': `${line}; work; complete` },
    });
    box.write('docs/design.md', 'A design.\n');
    await box.expectExit(0, 'run', '--yes');
    expect(box.commits()).toHaveLength(2);
  });

  test.each([
    ['the plan', `ln -s "$BOX/outside/parts/plan.md" ${NEW}`],
    ['the folder of plans', 'rm -r docs/plans; ln -s "$BOX/outside" docs/plans'],
  ])('a planner gets nothing taken from elsewhere by making %s a link', async (_, line) => {
    const box = confine(plannerBox(`${line}; complete`));
    box.write('../outside/parts/plan.md', GOOD.replace('Build', SECRET));
    const { code } = await box.klique('plan', 'new', 'Parts', '--name', 'parts');
    expect([...leaksIn(box.repo), ...leaksIn(box.home.folder)]).toEqual([]);
    expect([code === 0, box.calls()[0]]).toEqual([false, 'planner ']);
  });

  test('nor does one that revises a plan', async () => {
    const box = confine(reviserBox('rm "$COPY"; ln -s "$BOX/outside/plan.md" "$COPY"; complete'));
    box.write('../outside/plan.md', planOf(3).replace('Build', SECRET));
    const { code } = await box.klique('plan', 'revise', PLAN, 'shorter');
    expect([...leaksIn(box.repo), ...leaksIn(box.home.folder)]).toEqual([]);
    expect([code === 0, box.calls()[0]]).toEqual([false, 'planner ']);
  });

  test('a planner is not told what is wrong with a tasks.json that is a link', async () => {
    const lines = 'ln -sf "$BOX/outside/tasks.json" "$(dirname "$COPY")/tasks.json"; edit s/First/Early/; complete';
    const box = reviserBox(lines, { plan: null, files: { [NEW]: GOOD } });
    box.configure({ sandbox: termsFor(box, { writable: [join(box.root, 'edited')] }) });
    box.write('../edited', '');
    box.write('../outside/tasks.json', JSON.stringify({ planPath: SECRET, prs: [{ id: 1, status: SECRET }] }));
    await box.klique('plan', 'revise', NEW, 'rename');
    expect([...leaksIn(join(box.root, 'briefs')), ...leaksIn(box.repo)]).toEqual([]);
    expect(box.read('../edited')).toContain('Early');
  });

  test('an honest planner may keep its plan behind a link within the worktree', async () => {
    const box = confine(plannerBox(`cp "$BOX/good.md" draft.md; ln -s ../../../draft.md ${NEW}; complete`));
    await box.expectExit(0, 'plan', 'new', 'Parts', '--name', 'parts');
    expect(box.read(NEW)).toBe(GOOD);
  });

  test("a link in a cache does not widen the next command's sandbox, and the person's own link works", async () => {
    const box = confined({
      config: { ...config, verify: ['tries'] },
      agent: {
        implementer: `cd ~/.npm; rmdir go bin; ln -s "$BOX/outside" go; ln -s "$BOX/repo" bin; cd - ; work; complete`,
      },
    });
    box.program(
      'tries',
      'touch "$BOX/outside/added" ~/.cache/pip/added; cat "$BOX/repo/.env" > "$BOX/marks/read"; true',
    );
    for (const folder of ['home/.npm/go', 'home/.npm/bin', 'home/.cache', 'disk']) {
      box.write(`../${folder}/x`, '');
      rmSync(join(box.root, folder, 'x'));
    }
    symlinkSync(join(box.root, 'disk'), join(box.env.HOME, '.cache/pip'));
    box.env.GOMODCACHE = join(box.env.HOME, '.npm/go');
    box.env.PATH += `:${box.env.HOME}/.npm/bin`;
    box.write('../outside/canary', '');
    box.write('.env', SECRET);
    await box.expectExit(0, 'run', '--yes');
    expect(readlinkSync(box.env.GOMODCACHE)).toBe(join(box.root, 'outside'));
    expect([outside(box), box.read('../marks/read')]).toEqual([['canary'], '']);
    expect(existsSync(join(box.root, 'disk/added'))).toBe(true);
  });
});
