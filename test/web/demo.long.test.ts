import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { plainRequest } from '../support/web.ts';
import { checkScreen, newPage } from '../support/web-page.ts';

test("klique demo --web serves a run whose gate has a reviewer's note, and Ctrl-C leaves nothing", async () => {
  const box = testBox();
  const temporary = join(box.root, 'tmp');
  mkdirSync(temporary);
  const demo = box.kliqueWith({ env: { TMPDIR: temporary } }, 'demo', '--web');
  onTestFinished(async () => void (demo.child.kill('SIGINT') && (await demo)));
  const link = await box.until('the link', () => /http:\S+\/pair\/\S+/.exec(demo.output())?.[0]);
  const page = await newPage(1440);
  await page.goto(link);
  await page.getByText('3 tasks wait for your approval').waitFor({ timeout: 90_000 });
  await checkScreen(page, 'demo');
  await page.getByRole('link', { name: 'Task 3: Find the commonest words' }).click();
  await page.getByText('ranked.slice').first().waitFor();
  await checkScreen(page, 'demo-task');
  await page.getByText('a negative n drops words').filter({ visible: true }).first().waitFor();

  const root = join(temporary, readdirSync(temporary)[0]);
  const inDemo = { cwd: join(root, 'word-tools'), env: { KLIQUE_HOME: join(root, 'klique') } };
  const { questions } = JSON.parse((await box.kliqueWith(inDemo, 'status', '--json')).stdout);
  await box.kliqueWith(inDemo, 'answer', questions.find(({ task }) => task === '3').id, 'comment', '--text', 'Mend it');
  await page.getByText('this one is a script').first().waitFor({ state: 'attached' });

  demo.child.kill('SIGINT');
  expect(await demo).toMatchObject({ code: 0, stderr: '', stdout: expect.stringContaining('The demo has ended') });
  expect(readdirSync(temporary)).toEqual([]);
  await expect(plainRequest(link)).rejects.toThrow('ECONNREFUSED');
});
