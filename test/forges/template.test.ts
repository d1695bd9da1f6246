import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { templateAt } from '../../src/engine/delivery/pr-template.ts';
import { replacePart, withTemplate } from '../../src/forges/template.ts';
import { Git } from '../../src/system/git/git.ts';
import { testBox } from '../support/box.ts';

const PART = '<!-- klique -->\n\n## Tasks\n\n<!-- /klique -->';

test.each([
  [null, `${PART}\n`],
  ['- [ ] Tested\n', `${PART}\n\n- [ ] Tested\n`],
  [
    '---\r\nname: x\r\n---\r\n# Hi\r\n## 📝 Description\r\n\r\n- [ ] a\r\n',
    `# Hi\n## 📝 Description\n\n${PART}\n\n- [ ] a\n`,
  ],
  ['Summary\n---\nSay why.', `Summary\n---\n\n${PART}\n\nSay why.\n`],
  ['---\nA rule above\n---', `${PART}\n\n---\nA rule above\n---\n`],
  ['<!--\n## Summary\n-->\n```\n# Summary\n```', `${PART}\n\n<!--\n## Summary\n-->\n\`\`\`\n# Summary\n\`\`\`\n`],
])("klique's part finds its place in %j", (template, expected) => {
  expect(withTemplate('## Tasks\n', template)).toBe(expected);
});

test("only klique's part is replaced, whatever it quotes, and not once a marker is gone", () => {
  const edited = `Mine.\n${withTemplate('Old <!-- /klique --> words', '- [ ] a').replace('[ ]', '[x]')}`;
  expect(replacePart(edited, '$& new')).toBe('Mine.\n<!-- klique -->\n\n$& new\n\n<!-- /klique -->\n\n- [x] a\n');
  expect(replacePart(edited.replace('<!-- /klique -->', ''), 'new')).toBeNull();
  expect(replacePart(edited.replace('<!-- klique -->', ''), 'new')).toBeNull();
});

test("a body that is too long loses the end of klique's part, closes its code block and says so", () => {
  const template = `## Summary\n${'- [ ] box\n'.repeat(500)}`;
  const long = `\`\`\`\n${'😀 line\n'.repeat(20_000)}\`\`\``;
  for (const body of [withTemplate(long, template), replacePart(withTemplate('short', template), long)]) {
    expect(body.length).toBeLessThan(65_536);
    expect(body.length).toBeGreaterThan(65_000);
    expect(body).toMatch(/😀 line\n```\n\n\*The rest is left out.*\n\n<!-- \/klique -->\n\n(- \[ \] box\n){500}$/);
  }
});

test("a commit's template is found in the usual places and cases, and never through a link", async () => {
  const box = testBox({ files: { 'src/pull_request_template.md': 'stray' } });
  const after = (path, text) => {
    box.write(path, text);
    box.commitAll(path);
    return templateAt(new Git(box.repo, box.env), 'HEAD');
  };
  symlinkSync('README.md', join(box.repo, 'pull_request_template.md'));
  expect(await after('.github/PULL_REQUEST_TEMPLATE/a.md', 'the only one')).toBe('the only one');
  expect(await after('.github/PULL_REQUEST_TEMPLATE/b.md', 'a choice')).toBeNull();
  expect(await after('docs/Pull_Request_Template.txt', 'docs')).toBe('docs');
  expect(await after('.gitea/PULL_REQUEST_TEMPLATE.md', 'gitea')).toBe('gitea');
});

const BODY = { summary: 'WHAT', why: 'WHY', attention: 'ALERT', changes: 'CHANGES', testing: 'TESTS', log: 'LOG' };
const shown = (body) =>
  body
    .replace(/<!--.*-->/g, '')
    .trim()
    .replace(/\n+/g, ' / ');

test.each([
  [null, 'WHAT / WHY / ALERT / ## Changes / CHANGES / ## Testing / TESTS / LOG'],
  [
    '## Problem\n## Solution\n## ChangeLog',
    '## Problem / WHAT / WHY / ALERT / ## Solution / CHANGES / ## Testing / TESTS / LOG / ## ChangeLog',
  ],
  [
    '### Test plan\n- [ ] a\n### Description\n### Motivation and Context',
    '### Test plan / TESTS / LOG / - [ ] a / ### Description / WHAT / ALERT / ## Changes / CHANGES / ### Motivation and Context / WHY',
  ],
  [
    '## Type of change\n**How has this been tested?**',
    'WHAT / WHY / ALERT / ## Changes / CHANGES / ## Type of change / **How has this been tested?** / TESTS / LOG',
  ],
])('each topic goes under its heading in %j', (template, expected) => {
  const body = withTemplate(BODY, template);
  expect(shown(body)).toBe(expected);
  expect(replacePart(body, BODY)).toBe(body);
});

test('an update fills each block, and leaves one that the person has taken over or removed', () => {
  const body = withTemplate(BODY, '## Summary\n## Changes\n## Testing');
  const edited = body.replace('<!-- /klique changes -->', 'and mine').replaceAll('\n', '\r\n');
  const updated = replacePart(edited, { ...BODY, summary: 'NEW', changes: 'MORE', testing: 'RERUN' });
  expect(shown(updated.replaceAll('\r', ''))).toBe(
    '## Summary / NEW / WHY / ALERT / ## Changes / CHANGES / and mine / ## Testing / RERUN / LOG',
  );
});

test('a body with one block gets all topics in that one', () => {
  const old = '<!-- klique -->\n\nBuilt from `plan.md`.\n\n<!-- /klique -->\n\n## Solution\n\nMine.\n';
  expect(shown(replacePart(old, BODY))).toBe(
    'WHAT / WHY / ALERT / ## Changes / CHANGES / ## Testing / TESTS / LOG / ## Solution / Mine.',
  );
});
