import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { branchOf, pushAsOther, sections, statuses, subjects, TASKS_JSON, withForge } from '../support/deliveries.ts';
import { plan, planOf, task } from '../support/plans.ts';

const tasksJson = (prs) => JSON.stringify({ planPath: PLAN, prs }, null, 2);
const entry = (id, blockedBy = [], status = 'pending') => ({ id, subject: `PR ${id}`, status, blockedBy });

describe('a plan with PR sections', () => {
  test('gives stacked branches and pull requests, and tasks.json follows each step', async () => {
    const { box, forge } = await withForge({
      plan: sections(2, 1, 1).replace('→ Open PR: "Title 2"', '-> Open PR: “Title 2”'),
      agent: { implementer: `cp "$BOX/repo/${TASKS_JSON}" "$BOX/at-$KLIQUE_TASK.json"; work; complete` },
    });
    const whileOpening = [];
    forge.intercept = (request, proceed) => {
      if (request.method === 'POST') whileOpening.push(statuses(box));
      return proceed();
    };
    const { stdout } = await box.expectExit(0, 'run', '--yes');

    expect(forge.pulls.map(({ title, head, base }) => [title, head, base])).toEqual([
      ['Title 1', branchOf(1), 'main'],
      ['Title 2', branchOf(2), branchOf(1)],
      ['Title 3', branchOf(3), branchOf(2)],
    ]);
    expect(forge.pulls.map(({ head, base }) => subjects(forge, head, base))).toEqual([
      ['feat: part 1', 'feat: part 2'],
      ['feat: part 3'],
      ['feat: part 4'],
    ]);
    const underWay = [
      ['in_progress', 'pending', 'pending'],
      ['completed', 'in_progress', 'pending'],
      ['completed', 'completed', 'in_progress'],
    ];
    expect([1, 3, 4].map((id) => statuses(box, `../at-${id}.json`))).toEqual(underWay);
    expect(whileOpening).toEqual(underWay);
    expect(statuses(box)).toEqual(['completed', 'completed', 'completed']);
    expect(JSON.parse(box.read(TASKS_JSON)).prs.map(({ blockedBy = [] }) => blockedBy)).toEqual([[], [1], [2]]);

    expect(box.git('reflog', '--format=%gs', 'HEAD')).toBe('commit (initial): Start');
    expect(box.git('status', '--porcelain')).toBe(`?? ${TASKS_JSON}`);
    const urls = forge.pulls.map((pull) => forge.urlOf(pull));
    expect((await box.status()).plans[0].deliveries.map(({ pr_url }) => pr_url)).toEqual(urls);
    expect(stdout).toContain(`PR 3: ${urls[2]}`);
    expect(forge.pull(2).body).toContain(`It builds on ${urls[0]}`);
  });

  test('shows where it pushes, asks each name and whether to go on, and starts from main after a merge', async () => {
    const { box, forge } = await withForge({ plan: sections(1, 1) });
    box.git('push', '-q', 'origin', 'main:develop');
    expect((await box.question()).text).toContain(`push to origin (${forge.pathOf('team/app')})`);
    await box.answer('yes');
    expect(await box.question()).toMatchObject({ kind: 'branch', choices: ['yes', 'name'] });
    for (const [name, problem] of [
      ['a b', 'not a valid branch name'],
      ['develop', 'exists already'],
      [branchOf(2), 'is the branch of PR 2'],
    ]) {
      await box.answer('name', '--text', name);
      expect(await box.question()).toMatchObject({ kind: 'branch', text: expect.stringContaining(problem) });
    }
    expect(existsSync(`${box.repo}/${TASKS_JSON}`)).toBe(false);
    await box.answer('name', '--text', 'feature/one');
    expect(await box.question()).toMatchObject({ kind: 'after_pr', choices: ['continue', 'close'] });
    expect((await box.answer('close')).stdout).toContain('Still to come: PR 2');
    expect(statuses(box)).toEqual(['completed', 'pending']);

    const text = box.read(PLAN);
    box.write(PLAN, sections([task(3)], [task(1), task(2)]));
    expect((await box.expectExit(2, 'run', '--yes')).stderr).toContain(
      'built as PR 1, on feature/one, are now in PR 2',
    );
    box.write(PLAN, text);

    forge.merge(1, { deleteBranch: true });
    box.git('pull', '-q', 'origin', 'main');
    box.git('commit', '-q', '--allow-empty', '-m', 'Not for pushing');
    const url = box.git('remote', 'get-url', 'origin');
    box.git('remote', 'set-url', 'origin', `${box.root}/out-of-reach`);
    expect((await box.question('--yes', '--draft')).text).toContain('PR 2 cannot be delivered');
    box.git('remote', 'set-url', 'origin', url);
    await box.answer('retry');
    await box.expectExit(0, 'run');
    expect(forge.pull(1).head).toBe('feature/one');
    expect(forge.pull(2)).toMatchObject({ base: 'main', draft: true });
    expect(subjects(forge, branchOf(2))).toEqual(['feat: part 2']);
    expect(forge.git('rev-parse', `${branchOf(2)}^`)).toBe(forge.git('rev-parse', 'main'));
  });

  test('honours blockedBy and completed in tasks.json, keeps its other keys, and takes --pr', async () => {
    const prs = [entry(1, [], 'completed'), entry(2, [3]), { ...entry(3), owner: 'x' }, entry(4), entry(5, [2, 4])];
    const { box, forge } = await withForge({ plan: sections(1, 1, 1, 1, 1), files: { [TASKS_JSON]: tasksJson(prs) } });
    expect((await box.expectExit(2, 'run', '--pr', '2')).stderr).toContain('PR 2 is blocked by PR 3: Step 3');
    expect((await box.expectExit(2, 'run', '--pr', '9')).stderr).toContain('has no PR 9');
    expect((await box.expectExit(0, 'run', '--yes', '--pr', '4')).stdout).toContain('Task 1 is not run');
    expect(box.calls()).toEqual(['implementer 4']);
    await box.expectExit(0, 'run', '--after-pr', 'stop');
    expect(statuses(box)).toEqual(['completed', 'pending', 'completed', 'completed', 'pending']);
    await box.expectExit(0, 'run', '--after-pr', 'continue');

    expect(box.calls()).toEqual([4, 3, 2, 5].map((id) => `implementer ${id}`));
    expect(forge.pulls.map(({ base }) => base)).toEqual(['main', 'main', branchOf(3), branchOf(4)]);
    const files = forge.git('ls-tree', '--name-only', branchOf(5));
    expect(files.match(/task-\d/g)).toEqual(['task-2', 'task-3', 'task-4', 'task-5']);
    expect(JSON.parse(box.read(TASKS_JSON)).prs[2]).toEqual({ ...prs[2], status: 'completed' });
  });

  test.each([
    ['is pushed by hand', branchOf(2), ['feat: part 1', 'feat: part 2', 'feat: part 4']],
    ['no longer blocks the next', branchOf(1), ['feat: part 1', 'feat: part 4']],
  ])('publishes nothing of a section that was marked completed until it %s', async (how, base, commits) => {
    const { box, forge } = await withForge({ plan: sections(1, 2, 1), agent: { 'implementer 3': 'report blocked' } });
    // The first section is set back too, and has to stay so.
    const block = (id) => box.write(TASKS_JSON, tasksJson([entry(1), entry(2, [1], 'completed'), entry(3, [id])]));
    await box.question('--yes');
    block(2);
    await box.answer('skip');
    expect((await box.question()).text).toContain(`git push origin ${branchOf(2)}`);
    expect(forge.tipOf('team/app', branchOf(3))).toBeNull();

    if (how === 'is pushed by hand') {
      box.git('push', '-q', 'origin', branchOf(2));
      await box.answer('retry');
    } else {
      block(1);
      await box.expectExit(0, 'sync');
    }
    await box.expectExit(0, 'run');
    expect([forge.pull(2).base, subjects(forge, branchOf(3))]).toEqual([base, commits]);
    expect(statuses(box)).toEqual(['pending', 'completed', 'completed']);
  });

  test('is refused when its tasks.json cannot be used, which stays as it is', async () => {
    const box = testBox({ plan: sections(1, 1) });
    for (const [text, cause] of [
      [tasksJson([entry(1, [2]), entry(2, [1])]), /cycle/],
      [tasksJson([entry(1), entry(2, [7])]), /7/],
      [JSON.stringify({ tasks: [] }), /"prs"[\s\S]*plan new --from/],
      [JSON.stringify({ planPath: 'docs/plans/other.md', prs: [] }), /other\.md/],
    ]) {
      box.write(TASKS_JSON, text);
      expect((await box.expectExit(2, 'run', '--yes')).stderr).toMatch(cause);
      expect(box.read(TASKS_JSON)).toBe(text);
    }
    expect(box.calls()).toEqual([]);
  });

  test('with no remote leaves the branches, says so, and opens the pull requests once there is one', async () => {
    const config = { reviews: [], pr_command: 'echo "$KLIQUE_PR_HEAD $KLIQUE_PR_BASE" >> "$BOX/opened"' };
    // The plan is out of reach when the first section is recorded, so that is made up for.
    const agent = {
      'implementer 1': `mv "$BOX/repo/${PLAN}" "$BOX/away"; work; complete`,
      'implementer 2': `mv "$BOX/away" "$BOX/repo/${PLAN}"; work; complete`,
    };
    const box = testBox({ plan: sections(1, 1), config, agent });
    expect((await box.expectExit(0, 'run', '--yes')).stdout).toContain(`the branch ${branchOf(2)} is the delivery`);
    expect(statuses(box)).toEqual(['completed', 'completed']);

    box.git('init', '-q', '--bare', '../remote.git');
    box.git('remote', 'add', 'origin', `${box.root}/remote.git`);
    expect((await box.expectExit(0, 'run')).stdout).toContain(config.pr_command);
    expect(box.read('../opened')).toBe(`${branchOf(1)} main\n${branchOf(2)} ${branchOf(1)}\n`);
    const { stdout: fixed } = await box.expectExit(0, 'fix', '2', '--text', 'Say more');
    expect(fixed).toContain('PR 2 has the new commits, but klique cannot edit its description');

    box.write(PLAN, sections([task(7)], [task(8)]));
    expect((await box.expectExit(2, 'run')).stderr).toContain('PR 1 is completed, but that was a section with other');
  });

  test('is pushed to a fork, and asks for the base repository', async () => {
    const { box, forge } = await withForge({ plan: sections(1, 1), config: { push_remote: 'mine' } });
    expect((await box.expectExit(2, 'run')).stderr).toContain('no such remote');
    forge.addRepository('me/app', 'mine');
    await box.expectExit(0, 'run', '--yes');
    expect(forge.pulls.map(({ source, base }) => `${source} ${base}`)).toEqual(['me/app main', 'me/app main']);
    expect(forge.git('branch', '--format=%(refname:short)')).toBe('main');
  });
});

test("the body gives the evidence under the repository's template, and outside text stays text", async () => {
  const criteria = '**Acceptance Criteria:**\n- [ ] It says `<hello>`';
  const { box, forge } = await withForge({
    plan: sections([task(1, { body: criteria }), task(2, { check: 'test -f never' }), task(3)]),
    config: { reviews: ['spec'], max_fix_rounds: 0, verify: ['true'] },
    files: { '.github/pull_request_template.md': '## Summary\n\n## Checklist\n- [ ] I signed\n' },
    agent: {
      'implementer 1': `work; report complete --summary 'Fixes #7, @all <img src=x>' --unverified 'Look at it'`,
      'implementer 3': 'report blocked',
      'spec-reviewer 1': `report approved --note 'Could be shorter'`,
    },
  });
  await box.question('--yes');
  await box.answer('accept');
  await box.question();
  await box.answer('skip');
  await box.expectExit(1, 'run');
  const { body } = forge.pull(1);
  for (const part of [
    '- Task 2: accepted with failing checks',
    '- Task 3: skipped',
    '- [ ] Task 1: Look at it',
    '- Acceptance criterion: It says `<hello>`',
    '`test -f task-1.txt` passed, `true` passed',
    '`test -f never` **failed**',
    '- Task 1, spec reviewer: Could be shorter',
    'Fixes #\u200b7, @\u200ball &lt;img src=x>',
  ]) {
    expect(body).toContain(part);
  }
  expect(body).toMatch(/^## Summary\n[\s\S]*Task 1: Part 1[\s\S]*## Checklist\n- \[ \] I signed\n$/);
});

test("the body fills the template's headings, and an update keeps what the person wrote", async () => {
  const { box, forge } = await withForge({
    plan: null,
    files: {
      'test/old.test.js': "test('old', () => {});\n",
      '.github/pull_request_template.md': '## Problem\n\n## Solution\n\n## Testing\n\n- [ ] I ran it\n\n## ChangeLog\n',
    },
    agent: {
      'implementer 1 1': `work; rm test/old.test.js; report complete --summary 'Adds the first part.' --note 'A Map'`,
      'implementer 1 2': `report complete --summary 'The old test is obsolete'`,
    },
  });
  box.write('docs/plans/sample.md', sections([task(1, { commit: 'Add part 1' })]));
  await box.expectExit(0, 'run', '--yes');
  const { body } = forge.pull(1);
  expect(body).toMatch(
    /^## Problem\n[^#]*Build the parts\.\n\n## Needs your attention[^#]*tests_weakened \(back\).*obsolete[^#]*## Solution\n[^#]*Adds the first part[^#]*## Testing\n[^#]*- `test -f task-1.txt`/,
  );
  expect(body).not.toContain('sample.md');

  forge.pull(1).body = `${body.replace('[ ] I ran', '[x] I ran')}\nMine.`;
  expect((await box.expectExit(0, 'fix', '--text', 'Say more')).stdout).toContain('and updated PR 1');
  expect(forge.pull(1).body).toMatch(
    /## Solution\n[^#]*task F1[^#]*## Testing[^#]*\[x\] I ran it\n\n## ChangeLog\n\nMine\.$/,
  );
  expect(subjects(forge, branchOf(1))).toEqual(['Add part 1', 'Address feedback']);
});

describe('what stands in the way of a pull request is a question', () => {
  test('a refused push, a failed login, and commits of someone else', async () => {
    const { box, forge } = await withForge({ plan: sections(1) });
    box.hook('pre-push', '[ -e "$BOX/marks/allowed" ] || { echo "not today"; exit 1; }');
    expect(await box.question('--yes')).toMatchObject({ kind: 'error', text: expect.stringContaining('not today') });

    box.mark('allowed');
    box.git('push', '-q', 'origin', `main:refs/heads/${branchOf(1)}`);
    const theirs = pushAsOther(box, branchOf(1), 'theirs.txt', 'x');
    await box.answer('retry');
    const { text } = await box.question();
    expect(text).toContain('Other: Change theirs.txt');
    expect(forge.git('rev-parse', branchOf(1))).toBe(theirs);

    box.git(...text.split('\n').at(-1).trim().split(' ').slice(1));
    forge.token = 'another';
    await box.answer('retry');
    expect((await box.question()).text).toMatch(/is pushed to origin[\s\S]*GITEA_TOKEN/);
    expect(statuses(box)).toEqual(['in_progress']);

    forge.token = box.env.GITEA_TOKEN;
    await box.answer('retry');
    await box.expectExit(0, 'run');
    expect(forge.pulls).toHaveLength(1);
    expect(subjects(forge, branchOf(1))).toEqual(['Change theirs.txt', 'feat: part 1']);
  });

  test("the project's checks, which klique fix can mend", async () => {
    const { box, forge } = await withForge({
      plan: sections(1),
      config: { verify: ['[ ! -e task-1.txt ] || [ -e task-F1.txt ]'], max_fix_rounds: 0 },
    });
    await box.question('--yes');
    await box.answer('defer');
    expect((await box.question()).text).toContain('they must pass before a push');
    expect(forge.tipOf('team/app', branchOf(1))).toBeNull();
    await box.expectExit(0, 'fix', '--text', 'Mend the build');
    await box.expectExit(0, 'run');
    expect(subjects(forge, branchOf(1))).toEqual(['feat: part 1', 'fix: address feedback']);
  });
});

describe('the final review', () => {
  const config = { final_review: true, reviews: ['spec'] };

  test('reads a delivery of several tasks whole, and its findings become one more task', async () => {
    const { box, forge } = await withForge({
      plan: `${sections(2, 1)}\n## Definition of done\n\nAll parts fit.\n`,
      config,
      agent: { 'final-reviewer': `report needs-changes --issue 'Part 2 ignores part 1' --note 'Nice names'` },
    });
    await box.expectExit(0, 'run', '--yes');
    expect(box.calls().slice(4)).toEqual([
      'final-reviewer final',
      ...['F1', '3'].flatMap((id) => [`implementer ${id}`, `spec-reviewer ${id}`]),
    ]);
    const brief = box.brief('final-reviewer final 1');
    for (const part of ['Build the parts.', 'All parts fit.', '+task 1, attempt', '+task 2, attempt'])
      expect(brief).toContain(part);
    expect(box.brief('implementer F1 1')).toMatch(/Part 2 ignores part 1[\s\S]*test -f task-2\.txt/);
    expect(subjects(forge, branchOf(1)).at(-1)).toBe('fix: address the final review');
    expect(forge.pull(1).body).toContain('Final review: Nice names');
    expect((await box.tasks()).map(({ id, phase }) => `${id} ${phase}`)).toEqual([
      '1 done',
      '2 done',
      'F1 done',
      '3 done',
    ]);
  });

  test('can be overruled, which the pull request says', async () => {
    const { box, forge } = await withForge({
      plan: planOf(2),
      config: { ...config, reviews: [], task_gate_mode: 'auto' },
      agent: { 'final-reviewer': `report needs-changes --issue 'Too plain'` },
    });
    await box.question('--open-pr');
    await box.answer('yes');
    expect(await box.question()).toMatchObject({ kind: 'review', task: 'final' });
    expect((await box.expectExit(0, 'diff', '--stat')).stdout).toMatch(/task-1\.txt[\s\S]*task-2\.txt/);
    await box.answer('skip');
    await box.expectExit(0, 'run');
    expect(forge.pull(1)).toMatchObject({ title: 'Sample', head: BRANCH });
    expect(forge.pull(1).body).toMatch(/final review was waived[\s\S]*left open\W+Final review: Too plain/);
  });
});

describe('the finish question', () => {
  async function finished(options = {}) {
    const made = await withForge({ config: { task_gate_mode: 'auto' }, ...options });
    await made.box.question();
    await made.box.answer('yes');
    expect(await made.box.question()).toMatchObject({ kind: 'finish', choices: ['pr', 'merge', 'keep'] });
    return made;
  }

  test('keep pushes nothing, --open-pr does later, and a task added afterwards updates that pull request', async () => {
    const { box, forge } = await finished();
    await box.answer('keep');
    await box.expectExit(0, 'run');
    expect(forge.tipOf('team/app', BRANCH)).toBeNull();
    await box.expectExit(0, 'run', '--open-pr', '--yes');
    box.write(PLAN, plan(task(1), task(2)));
    await box.expectExit(0, 'run');
    expect(subjects(forge, BRANCH)).toEqual(['feat: part 1', 'feat: part 2']);
    expect(forge.pulls).toHaveLength(1);
    expect(forge.pull(1).body).toContain('Task 2: Part 2');
  });

  test("merge never leaves a conflict in the checkout, nor touches the person's edits", async () => {
    const { box } = await finished();
    box.write('task-1.txt', 'mine\n');
    box.commitAll('Mine');
    await box.answer('merge');
    expect((await box.question()).text).toContain(`${BRANCH} conflicts with main in task-1.txt`);
    expect(box.git('status', '--porcelain')).toBe('');

    box.git('mv', 'task-1.txt', 'mine.txt');
    box.commitAll('Rename mine');
    box.write('README.md', 'edited\n');
    await box.answer('retry');
    await box.expectExit(0, 'run');
    expect(box.git('log', '-1', '--format=%s')).toBe(`Merge branch '${BRANCH}'`);
    expect(box.git('status', '--porcelain')).toBe(' M README.md');
    expect(box.read('task-1.txt')).toBe('task 1, attempt 1\n');
    expect(box.git('worktree', 'list')).not.toContain('scratch');
  });

  test('merge does not bring back a commit that is dropped from the base while the checks run', async () => {
    const verify = ['! test -f dropped || project-check'];
    const { box } = await finished({ config: { task_gate_mode: 'auto', verify } });
    box.program('project-check', 'mark checking; await go');
    box.write('dropped', '');
    box.commitAll('A mistake');
    await box.answer('merge');
    await box.marked('checking');
    box.git('reset', '-q', '--hard', 'HEAD~1');
    box.mark('go');
    await box.expectExit(0, 'run');
    expect(box.git('ls-files').split('\n')).toEqual(['README.md', PLAN, 'task-1.txt']);
  });

  test('merge points to setup when the project has none and its checks fail in a new worktree', async () => {
    const { box } = await finished({
      config: { task_gate_mode: 'auto', clean_check: false, verify: ['! test -f task-1.txt || test -f installed'] },
      files: { '.gitignore': 'installed\n' },
      agent: { implementer: 'work; touch installed; complete' },
    });
    box.write('mine', '');
    box.commitAll('Mine');
    await box.answer('merge');
    expect((await box.question()).text).toContain('add its command to "setup"');
  });

  test('merge checks its result when the base has moved, in a worktree that is set up for it', async () => {
    const config = {
      task_gate_mode: 'auto',
      setup: ['ls > installed'],
      verify: ['! grep -x clash installed || ! test -f task-1.txt'],
    };
    const { box } = await finished({ config });
    box.write('clash', '');
    box.commitAll('Mine');
    await box.answer('merge');
    expect((await box.question()).text).toMatch(/fail on its merge with main[\s\S]*✗ ! grep/);
    expect(box.git('log', '-1', '--format=%s')).toBe('Mine');

    box.git('mv', 'clash', 'harmless');
    box.commitAll('Mend');
    await box.answer('retry');
    await box.expectExit(0, 'run');
    expect(box.git('ls-files').split('\n')).toEqual(['README.md', PLAN, 'harmless', 'task-1.txt']);
    expect(box.git('for-each-ref') + box.git('worktree', 'list')).not.toMatch(/trial|scratch/);
  });
});

test('the body claims no approval of files that a fix round has changed since', async () => {
  const { box, forge } = await withForge({
    plan: sections(1),
    config: { reviews: ['spec', 'quality'] },
    agent: {
      'quality-reviewer': `say '{"status":"needs-changes"}'`,
      'implementer 1 2': `work; say '{"status":"blocked"}'`,
    },
  });
  await box.question('--yes');
  await box.answer('done');
  await box.expectExit(0, 'run');
  expect(forge.pull(1).body).toMatch(
    /may have changed since these:\n *- Checks: .* passed\n *- Approved by: no reviewer/,
  );
});

test("the reviewer's brief and the body count the tests of a real runner", async () => {
  const { box, forge } = await withForge({
    plan: sections(1),
    files: { 'test/old.test.js': "require('node:test')('old', () => {});\n" },
    config: { reviews: ['spec'], verify: ['node --test'] },
    agent: { implementer: `work; echo "require('node:test')('new', () => {});" > test/new.test.js; complete` },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(box.brief('spec-reviewer 1 1')).toContain('Tests: 2 tests passed; 1 passed on the base; 1 new');
  expect(forge.pull(1).body).toContain('after task 1, 2 tests passed; 1 passed before task 1. 1 gained. None lost.');
});
