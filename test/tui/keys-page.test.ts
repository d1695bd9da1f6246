import { expect, test } from 'vitest';
import { BINDINGS, labelOf } from '../../src/tui/bindings.ts';

test('docs/keys.md is made from the table of bindings (npx vitest run test/tui/keys-page.test.ts -u rewrites it)', async () => {
  const sections = [...new Set(BINDINGS.map(({ section }) => section))].map((name) => {
    const rows = BINDINGS.filter(({ section }) => section === name).map(
      (binding) => `| \`${labelOf(binding)}\` | ${binding.does} |`,
    );
    return `## ${name}\n\n| key | does |\n|---|---|\n${rows.join('\n')}\n`;
  });
  const page = `# Keys\n\n<!-- Made from src/tui/bindings.ts by test/tui/keys-page.test.ts. -->\n\n\`?\` shows these on [the screen](tui.md). A key that cannot act says why.\n\n${sections.join('\n')}`;
  await expect(page).toMatchFileSnapshot('../../docs/keys.md');
});

test('no key has two bindings', () => {
  const keys = BINDINGS.flatMap((binding) => binding.keys);
  expect(keys).toEqual([...new Set(keys)]);
});
