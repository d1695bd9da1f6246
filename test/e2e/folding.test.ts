import { describe, expect, test } from 'vitest';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { subjects, withForge } from '../support/deliveries.ts';
import { githubToken } from '../support/fake-keys.ts';
import { plan, planOf, task } from '../support/plans.ts';

const TOKEN = githubToken();
const PARTS = ['feat: part 1', 'feat: part 2', 'feat: part 3'];
const SHOWN = { alerts: { secret: 'show' } };
const LEAK = `echo "token = ${TOKEN}" > config.js; seq 9 >> config.js; work; complete`;
const MEND = `{ echo "token = env"; tail -n +2 config.js; } > new; mv new config.js`;
const historyOf = (repository) => repository.git('log', '-p', BRANCH);

describe('folding', () => {
  test.each([
    ['one at a time', {}],
    ['running ahead', { look_ahead: 1 }],
  ])('a secret that a later task takes out is in no pushed commit, with tasks %s', async (_, pace) => {
    const { box, forge } = await withForge({
      plan: planOf(3),
      config: { reviews: ['spec'], verify: ['ls task-* 2>/dev/null | tail -n 1 >> "$BOX/checked"'], ...pace },
      agent: {
        'implementer 1': LEAK,
        'implementer 2': 'echo more >> config.js; work; complete',
        'implementer 3': `${MEND}; work; complete`,
      },
    });
    await box.question('--yes', '--open-pr');
    await box.answer('accept');
    await box.expectExit(0, 'run');
    expect(subjects(forge, BRANCH)).toEqual(PARTS);
    expect(historyOf(forge)).not.toContain(TOKEN);
    expect(forge.git('show', `${BRANCH}~2:config.js`)).toMatch(/^token = env\n[\d\n]+$/);
    expect(forge.git('show', `${BRANCH}:config.js`)).toMatch(/^token = env\n[\d\n]+more/);
    expect(box.filesOf(BRANCH)).toEqual(['task-3.txt']);
    expect(historyOf(forge)).not.toContain('Klique-Alert: secret');
    const calls = box.calls();
    expect(calls.slice(calls.indexOf('spec-reviewer 3') + 1)).toEqual(['spec-reviewer 1', 'spec-reviewer 2']);
    expect(box.read('../checked')).toMatch(/task-3.txt\n(.*\n)*task-1.txt\ntask-2.txt\ntask-3.txt\n/);
    expect(await box.log()).toContain('its change of config.js is folded into task 1, 2');
  });

  test("the final review's fix goes into the commit that caused it, and leaves none of its own", async () => {
    const box = testBox({
      plan: plan(task(1), task(2, { files: ['debug.js'], check: 'true' }), task(3)),
      config: { reviews: [], final_review: true },
      agent: {
        'implementer 2': 'echo debug > debug.js; complete',
        'final-reviewer': 'report needs-changes --issue "Tidy up" --fold ./debug.js --fold task-1.txt',
        'implementer F1': 'rm debug.js; echo tidy > task-1.txt; complete',
      },
    });
    await box.expectExit(0, 'run', '--yes');
    expect(box.commits()).toEqual(PARTS);
    expect(box.git('show', `${BRANCH}~2:task-1.txt`)).toBe('tidy');
    expect(box.filesOf(`${BRANCH}~1`)).toEqual([]);
    expect(box.calls().filter((call) => call.startsWith('implementer'))).toHaveLength(4);
    expect((await box.tasks()).map(({ phase }) => phase)).toEqual(['done', 'done', 'done', 'done']);
    expect(box.git('for-each-ref', 'refs/klique/trees')).not.toContain('.held');
  });

  test('a fix round that puts the secret back does not undo its removal, and starts no second fold', async () => {
    const { box, forge } = await withForge({
      plan: plan(task(1, { check: 'test -f config.js' }), task(2)),
      config: { ...SHOWN, clean_check: false },
      agent: { 'implementer 1': LEAK, 'implementer 2': 'rm config.js; work; complete' },
    });
    const { text } = await box.question('--yes', '--open-pr');
    expect(text).toContain('A later commit takes it out');
    expect(box.calls()).toEqual(['implementer 1', 'implementer 2', 'implementer 1']);
    expect(box.git('ls-tree', BRANCH, 'config.js')).toBe('');
    expect(forge.git('branch', '--list', BRANCH)).toBe('');
  });

  test('an engine that is killed as the branch is rewound, and in each commit after that, loses nothing', async () => {
    const box = testBox({
      plan: planOf(3),
      config: { reviews: [], ...SHOWN },
      agent: { 'implementer 1': LEAK, 'implementer 3': 'rm config.js; work; complete' },
    });
    box.hook(
      'reference-transaction',
      `[ $1 = committed ] && grep -q " $(git rev-parse main) refs/heads/${BRANCH}$" && [ -e "$BOX/marks/commit-3" ] || exit 0
      mark rewound; await killed-rewound`,
    );
    box.hook(
      'post-commit',
      `echo >> "$BOX/commits"; n=$(grep -c '' "$BOX/commits"); mark commit-$n; [ $n -lt 3 ] || await killed-commit-$n`,
    );
    const running = box.expectExit(0, 'run', '--yes');
    for (const moment of ['commit-3', 'rewound', 'commit-4', 'commit-5', 'commit-6']) {
      await box.marked(moment);
      await box.killEngine();
      box.mark(`killed-${moment}`);
    }
    await running;
    expect(box.commits()).toEqual(PARTS);
    expect(historyOf(box)).not.toContain(TOKEN);
    expect(box.git('diff', '--name-only', 'main', BRANCH)).toBe('task-1.txt\ntask-2.txt\ntask-3.txt');
    expect(box.calls()).toEqual(['implementer 1', 'implementer 2', 'implementer 3']);
  });

  test('a task that leaves the plan while a killed rewind has its commit off gets that back when it returns', async () => {
    const box = testBox({ plan: planOf(2), config: { reviews: [] } });
    const { id } = await box.question('--yes', '--gate', 'deferred');
    await box.expectExit(3, 'run');
    box.hook(
      'reference-transaction',
      `[ $1 = committed ] && grep -q " $(git rev-parse main) refs/heads/${BRANCH}$" || exit 0; mark rewound; await killed`,
    );
    await box.answer(id, 'comment', '--text', 'Say it twice');
    await box.marked('rewound');
    await box.killEngine();
    box.write(PLAN, planOf(1));
    box.mark('killed');
    await box.expectExit(3, 'run');
    expect(box.commits()).toEqual(PARTS.slice(0, 1));
    box.write(PLAN, planOf(2));
    await box.expectExit(3, 'run');
    expect([box.commits(), box.calls().slice(2)]).toEqual([PARTS.slice(0, 2), ['implementer 1']]);
  });
});

describe('before a push or a merge', () => {
  test("the person's unpushed commit is asked about, and one that the remote has is not", async () => {
    const { box, forge } = await withForge({ files: { 'public.txt': githubToken('public') } });
    box.git('update-ref', '-d', 'refs/remotes/origin/main');
    box.write('mine.txt', TOKEN);
    box.commitAll('Add mine');
    const { kind, text } = await box.question('--yes', '--open-pr');
    expect([kind, forge.git('branch', '--list', BRANCH)]).toEqual(['alert', '']);
    expect(text).toMatch(/1 alert\b.*mine.txt:1 holds a GitHub token/s);
    expect(text).not.toContain(TOKEN);
    await box.answer('retry');
    expect((await box.question()).text).toBe(text);
    await box.answer('stop');
    expect((await box.question('--yes')).text).toBe(text);
    await box.answer('accept');
    const print = async (...args) => (await box.expectExit(0, ...args)).stdout;
    const [ending, status, summary] = [await print('run'), await print('status'), await print('summary')];
    expect(forge.pulls).toHaveLength(1);
    for (const shown of [ending, status, summary, forge.pulls[0].body])
      expect(shown).toMatch(/secret \(stop, accepted by the person\): In commit \w+, mine.txt:1 holds a GitHub token/);
    expect(status).toContain('finished, 1 alert');
    expect(summary).toMatch(/^Finished, but take a look.*1 alert.*! Branch klique\/sample: secret/s);
  });

  test('a secret that cannot be folded holds up the merge, unless the alert is off', async () => {
    const box = testBox({
      plan: planOf(3),
      config: { reviews: [], ...SHOWN, task_gate_mode: 'auto' },
      agent: {
        'implementer 1': LEAK,
        'implementer 2': `echo "token = ${TOKEN}; // edited" > config.js; work; complete`,
        'implementer 3': `${MEND}; work; complete`,
      },
    });
    await box.question();
    await box.answer('yes');
    expect((await box.question()).kind).toBe('finish');
    await box.answer('merge');
    expect((await box.question()).text).toContain('the history would still show it');
    expect(box.commits()).toEqual(PARTS);
    await box.answer('stop');
    box.configure({ reviews: [], alerts: { secret: 'off' } });
    expect((await box.question()).kind).toBe('changed');
    await box.answer('yes');
    await box.question();
    await box.answer('merge');
    await box.expectExit(0, 'run');
    expect(box.git('rev-parse', 'main')).toBe(box.git('rev-parse', BRANCH));
  });

  test("the words of a retry become a task, and the person's commit is not rewritten", async () => {
    const { box } = await withForge({ agent: { 'implementer F1': 'rm mine.txt; complete' } });
    box.write('mine.txt', TOKEN);
    box.commitAll('Add mine');
    await box.question('--yes', '--open-pr');
    await box.answer('retry', '--text', 'Delete mine.txt');
    expect((await box.question()).text).toContain('A later commit takes it out');
    expect(box.brief('implementer F1 1')).toContain('Delete mine.txt');
    expect(box.commits()).toHaveLength(2);
  });
});
