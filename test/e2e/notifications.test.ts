import { expect, test } from 'vitest';
import { announceWait } from '../../src/engine/notifications/run-news.ts';
import { testBox } from '../support/box.ts';
import { becomes, HOOKED, hasLines, linesOf, listening, make } from '../support/instances.ts';
import { plan, task } from '../support/plans.ts';
import { Driver, UNATTENDED } from '../workflow/driver.ts';
import { agent } from '../workflow/facts.ts';

const NOTE = 'echo "$KLIQUE_QUESTION_KIND|$KLIQUE_TASK$KLIQUE_INSTANCE|$KLIQUE_MESSAGE" >> "$BOX/notes"';

test('notify_command runs once a question with no client there, whatever stop, crash or visit comes between', async () => {
  const box = testBox({
    config: { notify_command: NOTE, reviews: [] },
    agent: { 'implementer 1 1': 'await go; work; complete', 'implementer 1 2': 'echo back; hang' },
  });
  await box.question();
  await box.answer('yes');
  box.mark('go');
  expect((await hasLines(box, 'notes', 2))[1]).toMatch(/^task_gate\|1\|Task 1.* approved$/);

  await box.expectExit(0, 'stop');
  await box.question();
  await box.killEngine();
  await box.question();
  const terminal = box.terminal('klique attach');
  await terminal.sees('back');
  await box.until('the visit to be seen', async () => (await box.log()).includes('held while'));
  terminal.press('C-q');
  await box.question();

  box.script({ implementer: 'report blocked' });
  await box.answer('comment', '--text', 'again');
  await box.until('the last note', () => linesOf(box, 'notes').at(-1).startsWith('blocked'));
  expect(linesOf(box, 'notes').map((line) => line.split('|')[0])).toEqual(['start', 'task_gate', 'blocked']);
});

test("a repository's notify_command waits for consent, at the start and when it changes", async () => {
  const configWith = (word) =>
    JSON.stringify({ notify_command: `echo "${word} $KLIQUE_QUESTION_KIND" >> "$BOX/notes"` });
  const box = testBox({ config: { reviews: [] }, files: { '.klique/config.json': configWith('first') } });
  expect((await box.question()).text).toContain('echo "first');
  await box.answer('yes');
  await hasLines(box, 'notes', 1);

  box.write('.klique/config.json', configWith('second'));
  const asked = await box.question();
  expect(asked).toMatchObject({ kind: 'start', text: expect.stringContaining('echo "second') });
  await box.answer(asked.id, 'yes');
  await box.answer('comment', '--text', 'again');
  await box.until('the second command', () => linesOf(box, 'notes').includes('second task_gate'));
  expect(linesOf(box, 'notes')).toEqual(['first task_gate', 'second task_gate']);
});

test('notify-send gets the text as text, and a command that fails or cannot start stops nothing', async () => {
  const box = testBox({
    plan: plan(task(1, { title: 'Use $(id) & a<b in C:\\new' }), task(2)),
    config: { notify_command: 'exit 7', reviews: [] },
  });
  box.program('notify-send', 'printf "%s\\n" "$@" >> "$BOX/desktop"; exit 1');
  await box.question();
  await box.answer('yes');
  expect((await hasLines(box, 'desktop', 3)).slice(0, 3)).toEqual([
    '--',
    'klique',
    expect.stringContaining('Use $(id) &amp; a&lt;b in C:\\\\new'),
  ]);
  await box.until('the failure in the log', () => box.engineLog().includes('exit status 7'));

  const { engine } = await box.status();
  box.configure({ notify_command: `: ${'x'.repeat(200_000)}`, reviews: [], desktop_notifications: false });
  await box.answer('yes');
  expect(await box.question()).toMatchObject({ kind: 'task_gate', task: '2' });
  expect((await box.status()).engine).toEqual(engine);
  await box.answer('yes');
  await box.keep();
  expect(linesOf(box, 'desktop').filter((line) => line === 'klique')).toHaveLength(1);
});

test('an instance that needs you says so once a dialog, even across a crash of the engine', async () => {
  const box = listening({ config: { notify_command: NOTE } });
  await make(box, 'asker');
  await box.expectExit(0, 'send', 'asker', 'do printf "Go on? (y/n) "');
  expect(await hasLines(box, 'notes', 1)).toEqual(['attention|asker|asker — the agent asks for an answer']);

  await box.killEngine();
  await becomes(box, 'asker', { status: 'needs you', at_dialog: true });
  box.program('claude', 'echo "Detected a custom API key"; await next; echo "Trust this folder?"; hang');
  await make(box, 'other', '-p', 'claude');
  await hasLines(box, 'notes', 2);
  box.mark('next');
  expect((await hasLines(box, 'notes', 3)).slice(1)).toEqual([
    'attention|other|other — the agent asks whether to use the API key in your environment',
    'attention|other|other — the agent asks whether to trust this repository',
  ]);
});

const HOOK = `hook() { echo '{"session_id":"3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b",'"$1}" | "$KLIQUE_BIN" hook; }`;
const failing = (error) => `${HOOK}; hook '"hook_event_name":"StopFailure","error":"${error}"'`;

test('a long wait for a limit is told once, with its end', async () => {
  const box = testBox({
    config: { notify_command: NOTE, retry_seconds: 3600, default_program: 'claude', reviews: [] },
  });
  box.program('claude', `${failing('rate_limit')}; hang`);
  await box.expectExit(0, 'run', '--yes', '--detach');
  const waits = () => linesOf(box, 'notes').filter((line) => line.includes('waits'));
  await box.until('the note', () => waits().length > 0);
  await box.expectExit(0, 'stop');
  expect(waits()).toEqual([expect.stringMatching(/^\|\|Task 1 waits until .*\d\d:\d\d.*: its agent .*limit/)]);
});

test('an instance whose login is refused needs you, and a prompt counts as taken only on its hook', async () => {
  const box = listening({ config: { notify_command: NOTE, ...HOOKED } });
  await make(box, 'helper', '--profile', 'hooked');
  const send = async (text) => (await box.expectExit(0, 'send', 'helper', text)).stdout;
  box.program('takes', `${HOOK}; hook '"hook_event_name":"UserPromptSubmit","prompt":"hello"'`);
  expect(await send('do takes')).toBe('Sent to "helper".\n');
  box.program('fails', failing('authentication_failed'));
  expect(await send('do fails')).toContain('has not confirmed it');
  expect(await hasLines(box, 'notes', 1)).toEqual([expect.stringMatching(/^attention\|helper\|.*log/)]);
  await becomes(box, 'helper', { status: 'needs you', at_dialog: false });
  expect((await box.expectExit(0, 'ls')).stdout).toMatch(/needs you .*\(the agent .*log/);
});

test("each long wait for a fallback is told, though the role's own agent stays at its limit", async () => {
  const box = testBox();
  const settings = { fallbacks: { implementing: agent('spare') }, notify: { command: NOTE, from_repo: false } };
  const driver = new Driver([{ title: 'One' }, { title: 'Two' }], { ...UNATTENDED, ...settings }).begin();
  driver.nowMs = Date.now();
  const step = (act) => {
    const before = driver.run;
    act();
    announceWait(before, { ...driver.run, repo: box.repo }, box.env);
  };
  const limit = (hours) => () =>
    driver.see({
      kind: 'limited',
      what: 'rests',
      screen: '',
      cause: 'limit',
      resetMs: driver.nowMs + hours * 3_600_000,
    });
  step(limit(100));
  step(limit(5));
  await hasLines(box, 'notes', 1);
  step(() => {
    driver.nowMs += 6 * 3_600_000;
    driver.report('complete').check().commit().begin();
  });
  step(limit(5));
  expect((await hasLines(box, 'notes', 2)).map((line) => /Task \d/.exec(line)[0])).toEqual(['Task 1', 'Task 2']);
});

test('a notification has the whole question, its choices, the command and a link, and tells of results if asked', async () => {
  const box = testBox({
    agent: { 'implementer 1 1': "report blocked --issue 'Which $(colour)?'" },
    config: {
      reviews: [],
      web_url: 'https://box.example.com',
      notify_events: ['question', 'pr_opened', 'finished'],
      notify_command:
        'printf %s "$KLIQUE_TEXT|$KLIQUE_CHOICES|$KLIQUE_PR_URL" > "$BOX/new"$$; mv "$BOX/new"$$ "$BOX/marks/$KLIQUE_EVENT"',
      pr_command: 'echo https://forge.example.com/pull/7',
    },
    files: { '.klique/config.json': '{ "web_url": "https://elsewhere.example.com" }' },
  });
  box.git('init', '-q', '--bare', '../origin.git');
  box.git('remote', 'add', 'origin', `${box.root}/origin.git`);
  const told = async (event) => {
    await box.marked(event);
    return box.read(`../marks/${event}`);
  };
  await box.question('--yes', '--open-pr');
  const asked = await told('question');
  expect(asked).toMatch(/^Task 1.* blocked\n[\s\S]*Which \$\(colour\)\?[\s\S]*\nskip: save the work/);
  expect(asked).toContain(
    'klique answer q1 CHOICE [--text "..."]\n\nhttps://box.example.com/#/question/q1|retry done skip stop|',
  );

  await box.answer('retry');
  expect(await told('pr_opened')).toMatch(/\|\|https:\/\/forge.example.com\/pull\/7$/);
  expect(await told('finished')).toContain('docs/plans/sample.md: All tasks complete.');
  expect(await told('finished')).toContain(`https://box.example.com/#/run/${box.runs()[0].id}|`);
});

test("a notify_command that does not ask is not told of a run's end, though the desktop is", async () => {
  const box = testBox({ config: { reviews: [], notify_command: 'echo "$KLIQUE_EVENT" >> "$BOX/notes"' } });
  box.program('notify-send', 'case "$3" in *"All tasks complete"*) mark ended;; esac');
  await box.expectExit(0, 'run', '--yes');
  await box.marked('ended');
  await box.expectExit(3, 'run', '--fresh', '--branch', 'again');
  expect(await hasLines(box, 'notes', 1)).toEqual(['question']);
});
