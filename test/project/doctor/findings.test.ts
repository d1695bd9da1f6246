import { expect, test } from 'vitest';
import { readConfigFile } from '../../../src/project/config/file.ts';
import { checkTrust } from '../../../src/project/doctor/agents.ts';
import { orRefusal } from '../../../src/project/doctor/finding.ts';
import { testBox } from '../../support/box.ts';

test("all of a config's errors are the problem, and only what to do is the cure", async () => {
  const box = testBox();
  box.write('config.json', '{ "parallel": "two",\n"verify": 1 }');
  const findings = await orRefusal('config', async () => {
    readConfigFile(`${box.repo}/config.json`, []);
    return [];
  });
  expect(findings).toEqual([
    {
      subject: 'config',
      level: 'problem',
      text: expect.stringMatching(/^.*:2: verify: .*\n.*:1: parallel: .*$/),
      cure: 'Correct the file and try again.',
    },
  ]);
});

test.each([
  ['codex', '.codex/config.toml', /config\.toml:1: .*\nCorrect Codex's config\.$/],
  ['gemini', '.gemini/settings.json', /settings\.json cannot be used: .*\nCorrect it\.$/],
])('a broken config of %s is a warning about trust that says what to correct', (adapter, path, cure) => {
  const box = testBox();
  box.write(path, '{ broken');
  const env = { HOME: box.repo, GEMINI_CLI_SYSTEM_SETTINGS_PATH: `${box.repo}/none.json` };
  expect(checkTrust([{ command: adapter, argv: [adapter], env: {}, adapter }], box.repo, env)).toMatchObject([
    { subject: 'trust', level: 'warning', cure: expect.stringMatching(cure) },
  ]);
});
