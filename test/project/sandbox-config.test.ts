import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/project/config/load.ts';
import { mergeSandbox } from '../../src/project/config/sandbox.ts';
import { redacted } from '../../src/system/sandbox/redact.ts';
import { withoutLogins } from '../../src/system/sandbox/variables.ts';
import { folderWith } from '../support/folder-with.ts';

const some = (...items) => fc.subarray(items);
const network = fc.oneof(fc.constantFrom('open', 'off'), some('a.test', 'b.test', 'c.test'));
const setting = fc.record(
  {
    enabled: fc.boolean(),
    network,
    agent_network: network,
    writable: some('/a', '/b'),
    readable: some('/a', '/b'),
    hidden: some('/a', '/b'),
    variables: some('A', 'B'),
    wrapper: fc.constantFrom('one', 'other'),
  },
  { requiredKeys: [] },
);
const reaches = (value, host) => value === 'open' || (value !== 'off' && value.includes(host));

test("whatever a repository's config says, the sandbox allows nothing that the person's own does not", () => {
  fc.assert(
    fc.property(fc.option(setting, { nil: undefined }), setting, (own, ofRepo) => {
      const [before, after] = [mergeSandbox(own, undefined, []), mergeSandbox(own, ofRepo, [])];
      expect(after.enabled).toBe(before.enabled || (ofRepo.enabled ?? true));
      expect(after.wrapper).toBe(before.wrapper);
      for (const key of ['writable', 'readable', 'variables'])
        expect(before[key]).toEqual(expect.arrayContaining(after[key]));
      expect(after.hidden).toEqual([...before.hidden, ...(ofRepo.hidden ?? [])]);
      for (const host of ['a.test', 'b.test', 'elsewhere.test']) {
        const asked = { network: ofRepo.network, agent_network: ofRepo.agent_network ?? ofRepo.network };
        for (const key of ['network', 'agent_network'])
          expect(reaches(after[key], host)).toBe(reaches(before[key], host) && reaches(asked[key] ?? 'open', host));
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ['{ "writable": ["cache"] }', 'sandbox.writable.0: expected a path that starts with / or ~/'],
  ['{ "network": "none" }', 'sandbox.network: expected "open", "off" or a list of hosts'],
  ['{ "network": ["https://a.test/"] }', 'sandbox.network.0: expected a host such as'],
  ['{ "netwrok": "off" }', 'netwrok'],
  ['"yes"', 'sandbox: expected true, false or an object'],
])('"sandbox": %s is refused with its place', (value, message) => {
  const home = folderWith({ 'config.json': `{\n"sandbox": ${value} }` });
  expect(() => loadConfig(home, home)).toThrow(message);
  expect(() => loadConfig(home, home)).toThrow('config.json:2:');
});

test.each([
  ['[http "https://a.test/"]\n\textraheader = AUTHORIZATION: basic eA==\n', '[http "https://a.test/"]\n\n'],
  ['url = https://me:pw@a.test/r\r\n', 'url = https://a.test/r\r\n'],
  [`[url "https://${'t'.repeat(40)}@a.test/"]\n`, '[url "https://a.test/"]\n'],
  ['helper = "!f() { echo password=pw; }; f"\n', '\n'],
  ['//a.test:4873/:_authToken=pw\nfund=false\n', '\nfund=false\n'],
  ['npmAuthToken: "pw"\n', '\n'],
  ['url = https://me@a.test/r\nurl = git@a.test:r\n', null],
  ['[branch "fix-token"]\n\tmerge = refs/heads/fix-token\n', null],
  ['//a.test/:_authToken=$' + '{NPM_TOKEN}\n', null],
])('the settings %j are shown as %j', (text, shown) => {
  expect(redacted(join(folderWith({ file: text }), 'file'))).toBe(shown);
});

test("a token among git's variables takes the whole list with it, and other variables stay", () => {
  const list = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'http.extraHeader', GIT_CONFIG_VALUE_0: 'Authorization: x' };
  const harmless = { ...list, GIT_CONFIG_KEY_0: 'color.ui', GIT_CONFIG_VALUE_0: 'never', ANTHROPIC_API_KEY: 'k' };
  expect(withoutLogins({ ...list, GITEA_TOKEN: 'x', GITHUB_SHA: 'y' }, [])).toEqual({ GITHUB_SHA: 'y' });
  expect(withoutLogins(harmless, [])).toEqual(harmless);
});
