import { expect, test } from 'vitest';
import { withFarHost } from '../support/far-host.ts';
import { checkScreen, openPaired, WIDTHS } from '../support/web-page.ts';

test.each(WIDTHS)(
  'at %i pixels, a far run is shown while its host is away, and is approved once it is back',
  async (width) => {
    const { box, far } = withFarHost({ config: { reviews: [] } });
    await box.expectExit(3, 'run', '--on', 'spare');
    await box.answer('yes');
    await box.expectExit(3, 'run');
    const [{ run }] = Object.values(JSON.parse(box.read(box.home.farRuns)).runs);
    const { page, visit } = await openPaired(box, width);
    await page.getByText('sample@spare').first().waitFor();

    far.cut();
    await page.getByText(/^unreachable since/).waitFor();
    await checkScreen(page, 'far-home');
    await visit(`/run/${run.id}`);
    await page.getByText(/spare has not been reached since .* Network is unreachable\./).waitFor();
    await checkScreen(page, 'far-run');
    await visit(`/run/${run.id}/task/t1`);
    await page
      .getByText(/spare cannot be reached/)
      .first()
      .waitFor();
    await checkScreen(page, 'far-task-away');

    far.mend();
    await page.getByText('task 1, attempt 1').waitFor();
    await checkScreen(page, 'far-task');
    await page.getByRole('button', { name: 'Approve', exact: true }).click();
    await box.until('the commit', async () => (await box.status()).plans[0].tasks[0].commit);
    expect(box.commits()).toEqual(['feat: part 1']);
  },
);
