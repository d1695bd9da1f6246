import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { plan, task } from '../support/plans.ts';
import { commentOn, file, openFirstTask, row, section } from '../support/review-page.ts';
import { checkScreen, WIDTHS } from '../support/web-page.ts';

test.each(WIDTHS)(
  'what the lines do not show is said, and what is cut is said by the button, at %i px',
  async (width) => {
    const box = testBox({
      files: { 'old.txt': 'moved\n', 'run.sh': 'true\n', 'gone.txt': 'bye\n', link: 'was a file\n' },
      agent: {
        implementer: `work; mv old.txt new.txt; chmod +x run.sh; rm gone.txt link; ln -s README.md link; touch empty
        printf '\\0\\1\\2\\3' > logo.png; seq 20005 > z-many.txt
        node -e 'console.log("x".repeat(2000)); console.log("y".repeat(1999))' > wide.txt; complete`,
      },
    });
    const { page } = await openFirstTask(box, width);
    const facts = (path) => file(page, path).locator('.file-fact').allInnerTexts();
    await file(page, 'z-many.txt').waitFor();

    expect(await facts('new.txt')).toEqual(['Renamed from old.txt, with the same content.']);
    expect(await facts('run.sh')).toEqual(['Mode changed from a plain file (100644) to an executable file (100755).']);
    expect(await facts('link')).toEqual(['Mode changed from a plain file (100644) to a symbolic link (120000).']);
    expect(await facts('empty')).toEqual(['The file is empty.']);
    expect(await facts('logo.png')).toEqual(['A binary file of 4 bytes. Its content is not shown.']);
    expect(await facts('wide.txt')).toEqual([
      'Cut short. Not shown: the end of 1 long line. klique diff prints all of it.',
    ]);
    expect((await facts('z-many.txt'))[0]).toContain('Not shown: the last 11 lines.');
    expect(await section(page, 'Your answer').locator('.notice').innerText()).toBe(
      '3 files not shown in full: logo.png, wide.txt, z-many.txt',
    );
    await file(page, 'link').scrollIntoViewIfNeeded();
    await row(page, 'was a file').waitFor();
    expect(await file(page, 'link').locator('code').allInnerTexts()).toEqual(['was a file', 'README.mdno newline']);

    await page.evaluate('scrollTo(0, document.body.scrollHeight)');
    await row(page, '19994').waitFor();
    expect(await page.locator('.line').count()).toBeLessThan(1000);
  },
);

const HOSTILE = `<img src=x onerror=alert(1)><b id=planted>\x1b[31m\u202egnp.exe${'W'.repeat(200)}`;
const ODD_NAME = '<i id=planted> "a"\n\u202etxt.js';

test.each(WIDTHS)('hostile text stays text in every field of a task and a delivery, at %i px', async (width) => {
  const report = (status) =>
    JSON.stringify({ status, summary: HOSTILE, notes: [HOSTILE, `code.js:1 ${HOSTILE}`], unverified: [HOSTILE] });
  const box = testBox({
    plan: plan(
      `## Phase 1: ${HOSTILE}`,
      task(1, { title: HOSTILE, body: HOSTILE, check: 'sh check.sh "<b id=planted>"' }),
    ),
    files: { 'check.sh': 'cat "$BOX/hostile"\n' },
    config: { final_review: true },
    agent: {
      implementer: 'work; cp "$BOX"/made/* .; say "$(cat "$BOX/complete")"',
      'quality-reviewer': 'say "$(cat "$BOX/approved")"',
      'final-reviewer': 'say "$(cat "$BOX/approved")"',
    },
  });
  for (const status of ['complete', 'approved']) box.write(`../${status}`, report(status));
  box.write('../hostile', HOSTILE);
  box.write(
    '../made/code.js',
    `const is\u200bAdmin = '\u2066\u{e0041}\u00a0';\r\n// ${HOSTILE}\n${'a='.repeat(3000)}\n`,
  );
  box.write(`../made/${ODD_NAME}`, '@@ -1 +1 @@\n');
  const { page } = await openFirstTask(box, width);
  const staysText = async (name) => {
    await row(page, 'Admin').locator('.hljs-keyword').waitFor();
    await page.evaluate(`for (const folded of document.querySelectorAll('details')) folded.open = true`);
    expect(await page.locator('#planted, img').count()).toBe(0);
    const text = await page.evaluate('document.title + document.body.textContent');
    expect(['\x1b', '\u202e', '\u2066', '\u200b'].filter((character) => text.includes(character))).toEqual([]);
    await checkScreen(page, name);
  };

  await commentOn(page, '<i id=planted> "a"<U+000A><U+202E>txt.js', 'added line 1', HOSTILE);
  await staysText('hostile-task');
  expect(await row(page, 'Admin').locator('.invisible').allInnerTexts()).toEqual([
    'U+200B',
    'U+2066',
    'U+E0041',
    'U+00A0',
  ]);
  expect(await file(page, 'code.js').innerText()).toContain('It adds invisible characters.');
  for (const name of ['The implementer says', 'Checks', 'Reviews', 'For you to verify', 'Background'])
    expect(await section(page, name).innerText()).toContain('<img src=x onerror=alert(1)>');

  await box.answer('yes');
  await box.expectExit(0, 'run');
  await page.getByRole('link', { name: 'Whole branch' }).click();
  await section(page, 'Tasks').waitFor();
  await staysText('hostile-delivery');
});

test('a round that changes no file says so, and a page whose worktree is gone still shows the task', async () => {
  const box = testBox({ agent: { 'implementer 1 2': `report complete --summary 'It is right as it is.'` } });
  const { page } = await openFirstTask(box, 1440);
  await file(page, 'task-1.txt').waitFor();
  await box.answer('comment', '--text', 'Is it right?');
  await box.question();
  await page.getByLabel('Since the last round').check();
  await page.getByText('The last round changed no file.').waitFor();

  rmSync(await box.worktree(), { recursive: true });
  await page.reload();
  await page.getByText('There is no change to show.').waitFor();
  expect(await section(page, 'The implementer says').innerText()).toContain('It is right as it is.');
  await checkScreen(page, 'no-change');
});
