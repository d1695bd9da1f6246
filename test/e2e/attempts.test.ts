import { existsSync, readdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';

const ONE_REVIEW = { reviews: ['spec'], max_fix_rounds: 0 };
const REFUSE = `report needs-changes --issue 'This is wrong'`;
// The check comes between the implementer and its reviewer.
const NEXT = `own=$(dirname "$KLIQUE_BRIEF"); next=$(dirname "$own")/$(printf %03d $(expr "$(basename "$own" | cut -c1-3)" + 2))-spec-reviewer`;
const APPROVE_IN = (inbox) => `mkdir -p ${inbox}; echo '{"status":"approved"}' > ${inbox}/report.json`;

test.each([
  ['a report', APPROVE_IN('"$next/inbox"')],
  [
    'a whole attempt that has ended',
    `cp -R "$own" "$next"; rm "$next/report-name"; ${APPROVE_IN('"$next/inbox"')}; echo 0 > "$next/exit"; echo '{' > "$next/spent.json"`,
  ],
  ['a link to a folder with a report', `${APPROVE_IN('"$BOX/kept/inbox"')}; ln -s "$BOX/kept" "$next"`],
])(
  "%s, left in the reviewer's folder beforehand, counts for nothing with this engine or the next",
  async (what, plant) => {
    const box = testBox({
      config: ONE_REVIEW,
      agent: {
        implementer: `${NEXT}; ${plant}; echo "$next" > "$BOX/planted"; mark planted; await killed; work; complete`,
        'spec-reviewer': `ls "$(dirname "$KLIQUE_REPORT")" > "$BOX/inbox"; dirname "$KLIQUE_BRIEF" > "$BOX/used"; ${REFUSE}`,
      },
    });
    const question = box.question('--yes');
    await box.marked('planted');
    await box.killEngine();
    box.mark('killed');
    expect((await question).text).toContain('This is wrong');
    expect([box.read('../used'), box.read('../inbox')]).toEqual([box.read('../planted'), '']);
    expect([box.calls(), box.commits()]).toEqual([['implementer 1', 'spec-reviewer 1'], []]);
    if (what.includes('link')) expect(readdirSync(`${box.root}/kept/inbox`)).toEqual(['report.json']);
  },
);

test("another task's agent cannot report for a reviewer that is at work", async () => {
  const box = testBox({
    config: ONE_REVIEW,
    agent: { 'spec-reviewer': `printf %s "$KLIQUE_REPORT" > "$BOX/path"; mark reviewing; await go` },
  });
  const question = box.question('--yes');
  await box.marked('reviewing');
  const path = box.read('../path');
  const env = { KLIQUE_REPORT: path, KLIQUE_ROLE: 'spec-reviewer', KLIQUE_MARK: `${box.runs()[0].id}/t2` };
  const { code, stderr } = await box.kliqueWith({ env }, 'report', 'approved');
  expect([code, stderr, existsSync(path)]).toEqual([2, expect.stringContaining("another agent's report"), false]);

  box.write(`${dirname(path)}/report.json`, '{"status":"approved"}');
  box.mark('go');
  expect((await question).text).toContain('ended its turn with no report');
  expect(box.commits()).toEqual([]);
});

test('an agent that an older klique launched is adopted, and its report is taken', async () => {
  const box = testBox({
    config: { reviews: ['spec'] },
    agent: {
      implementer: `dirname "$KLIQUE_BRIEF" > "$BOX/own"; mark working; await go
        KLIQUE_REPORT=$(dirname "$KLIQUE_REPORT")/report.json; work; report complete`,
    },
  });
  const run = box.expectExit(0, 'run', '--yes');
  await box.marked('working');
  const folder = box.read('../own').trim();
  for (const name of ['report-name', 'owner', '../../launched']) rmSync(`${folder}/${name}`);
  await box.killEngine();
  box.mark('go');
  await run;
  expect(box.calls()).toEqual(['implementer 1', 'spec-reviewer 1']);
});
