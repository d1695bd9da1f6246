import { existsSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';

const LINK = 'ln -s "$KLIQUE_CHECKOUT/node_modules" node_modules';

function linking() {
  const box = testBox({
    files: { '.gitignore': 'node_modules\n', 'packages/lib/index.js': '' },
    config: { reviews: [], setup: [LINK] },
  });
  box.write('node_modules/.pnpm/dep/index.js', '');
  symlinkSync('.pnpm/dep', `${box.repo}/node_modules/dep`);
  return box;
}

function copying() {
  const box = testBox({
    files: { '.gitignore': '.venv/\n', '.worktreeinclude': '.venv/\n', 'src/calc.py': '' },
    config: { reviews: [] },
  });
  box.write('.venv/pyvenv.cfg', '');
  box.write('.venv/lib/python3.12/site-packages/calc.pth', `${box.repo}/src\n`);
  return box;
}

test("a linked node_modules with the checkout's workspace packages is refused until set-up installs its own", async () => {
  const box = linking();
  symlinkSync('../packages/lib', `${box.repo}/node_modules/lib`);
  const { text } = await box.question('--yes');
  expect(text).toContain(`node_modules loads code from ${box.repo}/packages/lib.`);
  expect([box.calls(), existsSync(`${box.repo}/node_modules/lib/index.js`)]).toEqual([[], true]);
  await box.expectExit(0, 'new', 'unchecked', '-p', 'cat');

  box.configure({ reviews: [], setup: ['mkdir node_modules && ln -s ../packages/lib node_modules/lib'] });
  await box.answer('retry');
  await box.expectExit(0, 'run', '--yes');
  expect(box.commits()).toEqual(['feat: part 1']);
});

test("a linked node_modules with only other people's packages is fine", async () => {
  const box = linking();
  await box.expectExit(0, 'run', '--yes');
  expect(box.commits()).toEqual(['feat: part 1']);
});

test('a copied virtualenv that imports the checkout is refused, unless PYTHONPATH overtakes it', async () => {
  const box = copying();
  expect((await box.question('--yes')).text).toContain(`.venv loads code from ${box.repo}/src.`);
  const active = copying();
  active.env.VIRTUAL_ENV = `${active.repo}/.venv`;
  await active.expectExit(0, 'run', '--yes');
  expect(active.commits()).toEqual(['feat: part 1']);
});
