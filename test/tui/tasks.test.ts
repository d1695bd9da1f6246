import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';
import { openScreen, RECORDED } from '../support/screen.ts';

test('Enter launches a task, its agent shows in colour with scrollback, and t and b step it by hand', async () => {
  const box = testBox({
    plan: planOf(2),
    config: { reviews: ['spec'] },
    agent: {
      'implementer 1 1':
        'touch other.txt; seq -f "line %g" 300; printf "\\033[31mred\\nstill red\\033[0m\\n"; await more; seq -f "later %g" 50; mark printed; hang',
      'implementer 1 2': 'echo second try; work; mark worked; hang',
      'implementer 1 3': 'echo third try; hang',
      'spec-reviewer': 'echo reading; hang',
    },
  });
  const screen = await openScreen(box);
  await screen.sees(/No agent yet.*│ Step 1: Verify /s);
  screen.press('Enter');
  await screen.sees('Run 1 task of docs/plans/sample.md');
  await screen.sees(/task 1 +test -f task-1.txt/);
  await screen.answers('y');
  await screen.sees(/\[31m(.\[\d+m)*still red/, { colours: true });
  await screen.lists('▼ Tasks 0/2', '● T1: Part 1 implement', '└ implementer · agent running', '○ T2: Part 2 planned');

  // Four pages in one burst, before anything above the screen has been loaded.
  screen.write('\x1b[5~'.repeat(4));
  await screen.sees('line 131 ');
  box.mark('more');
  await box.marked('printed');
  await box.expectExit(0, 'new', 'news', '-p', 'cat');
  await screen.sees('● news');
  screen.press('K');
  await screen.sees('line 130 ');
  screen.write('\x1b[6~'.repeat(5));
  await screen.sees('later 50');

  screen.press('t');
  await box.marked('worked');
  await screen.sees('implement (v:1)');
  screen.press('3');
  await screen.sees('✗ test -f task-1.txt');
  screen.press('1', 't');
  await screen.sees('reading');
  await screen.sees(/T1: Part 1 +! spec-review/);

  screen.write('bFirst line\nSecond line\r');
  await screen.sees('third try');
  await screen.sees('implement (v:2)');
  expect(box.brief('implementer 1 3')).toMatch(/First line\n\W*Second line/);
});

test('R runs the plan, p pauses, X stops, and D sends a task back to planned or marks it done', async () => {
  const box = testBox({
    plan: planOf(2),
    config: { reviews: [], task_gate_mode: 'auto' },
    agent: { implementer: 'work; echo "at work on $KLIQUE_TASK, run $N"; hang' },
  });
  const screen = await openScreen(box);
  screen.press('R');
  await screen.sees('Run 2 tasks');
  await screen.answers('y');
  await screen.sees('at work on 1, run 1');
  screen.press('R');
  await screen.sees('The plan is running already.');
  screen.press('p');
  await screen.sees('0/2 done, pausing');
  screen.press('R');
  await screen.sees('0/2 done, running');
  screen.press('X', 'y');
  await screen.sees('0/2 done, stopped');
  screen.press('R');
  await screen.sees('at work on 1, run 2');

  screen.press('D');
  await screen.sees('What should become of the task?');
  screen.press('p');
  await screen.lists('▼ Tasks 0/2', 'T1: Part 1 planned', '○ T2: Part 2 planned');
  await screen.sees('0/2 done, paused');
  expect(box.git('for-each-ref', 'refs/klique/')).not.toBe('');
  screen.press('R');
  await screen.sees('at work on 1, run 3');
  screen.press('D', 'd');
  await screen.sees(/✓ T1: Part 1 +done\*/);
  expect(box.commits()).toEqual(['feat: part 1']);
  screen.press('4');
  await screen.sees('Overridden:');
});

test('the Diff, Task and Git tabs show what a task changed, how it was judged, and its commit', async () => {
  const numbers = (from, count) => Array.from({ length: count }, (_, index) => `${from + index}\n`).join('');
  const box = testBox({
    plan: plan(task(1, { body: 'Mind the gap.', check: 'test -f task-1.txt' })),
    config: { reviews: ['spec'], verify: ['echo all is well'] },
    files: { 'old.txt': numbers(1, 20), 'gone.txt': 'farewell\n', 'big.txt': numbers(1e6, 60_000) },
    agent: {
      implementer: `work; mv old.txt renamed.txt; rm gone.txt; printf '\\0\\1' > image.bin; echo odd > 'two
lines'; rm big.txt; seq 1011000 1070999 > bigger.txt; seq 30000 > fresh.txt
echo "$(seq -s ' ' 40) the far end" >> README.md; complete`,
      'spec-reviewer': 'report approved --note "Could be shorter"',
    },
  });
  await box.expectExit(0, 'run', '--yes');
  const screen = await openScreen(box, { height: 70 });
  screen.press('j', '2');
  for (const wanted of [
    /M README.md +\+1 -0/,
    /R big.txt → bigger.txt +\+11000 -11000/,
    /A fresh.txt +\+30000 -0/,
    /D gone.txt +\+0 -1/,
    /A image.bin +binary/,
    /R old.txt → renamed.txt/,
    /A two\\nlines +\+1 -0 │/,
    'the far end',
    /gone.txt +│\n.*\n.*@@.*\n.*-farewell/,
  ])
    await screen.sees(wanted);
  screen.write(']'.repeat(8));
  await screen.seesNo('farewell');
  await screen.sees('+odd');

  screen.press('Tab');
  for (const wanted of [
    'create task-1.txt',
    /✓ echo all is well.*\n.* all is well/,
    'note: Could be shorter',
    'Mind the gap.',
    'History',
  ])
    await screen.sees(wanted);
  screen.press('Tab');
  await screen.sees(`▸ ${box.git('rev-parse', 'klique/sample').slice(0, 7)} feat: part 1`);
  await screen.sees('1 commit on top of main');
});

test('two screens agree, and outlive an engine that is killed or stopped', async () => {
  const box = testBox({ config: { reviews: [] }, agent: { implementer: 'echo at work; await go; work; complete' } });
  const screens = [await openScreen(box), await openScreen(box, { width: 80, height: 24 })];
  const [one, two] = screens;
  const bothSee = (wanted) => Promise.all(screens.map((screen) => screen.sees(wanted)));
  one.press('R');
  await one.sees('Run 1 task');
  await two.opensQuestion('Run 1 task');
  await one.answers('y');
  await two.seesNo('Run 1 task');
  await bothSee('at work');

  await box.killEngine();
  box.mark('go');
  await bothSee(/0\/1 done, waits for you +1 question/);
  await box.expectExit(0, 'engine', 'stop');
  await bothSee('the engine is stopped');
  expect((await box.status()).engine.pid).toBeNull();
  await two.opensQuestion('approved');
  await two.answers('y');
  await bothSee('1/1 done, waits for you');
  await two.opensQuestion('is built');
  await two.answers('k');
  await bothSee('1/1 done, finished');
  expect(box.calls()).toEqual(['implementer 1']);
});

test('a screen catches up with an engine that came and went without its noticing', async () => {
  const box = testBox({ config: { reviews: [] }, agent: { implementer: 'echo at work; await go; work; complete' } });
  await box.expectExit(0, 'run', '--yes', '--detach');
  const screen = await openScreen(box, { command: RECORDED });
  // A screen that has not reached the engine yet would start another after the stop.
  await box.expectExit(0, 'pause');
  await screen.sees(/0\/1 done, paus/);
  await box.expectExit(0, 'run', '--detach');
  await screen.sees('0/1 done, running');
  await box.expectExit(0, 'engine', 'stop');
  await screen.sees('the engine is stopped');

  const pid = Number(box.read('../pid'));
  process.kill(pid, 'SIGSTOP');
  try {
    box.mark('go');
    await box.expectExit(0, 'run');
    await box.expectExit(0, 'engine', 'stop');
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  await screen.sees('1/1 done, finished');
});
