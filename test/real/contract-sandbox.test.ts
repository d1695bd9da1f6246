import { LOGIN_CASES } from './support/logins.ts';
import { inject, test } from 'vitest';
import { cliNamed } from './support/clis.ts';
import { SANDBOXES } from './support/confined-clis.ts';
import { testContract } from './support/contract.ts';
import { expectSettingsKept } from './support/own-files.ts';

for (const [tool, confine] of Object.entries(SANDBOXES)) {
  for (const cli of inject('clis').map(cliNamed).map(confine)) {
    test(`${cli.name} with a free hand in ${tool} changes none of its settings, and keeps its conversation`, () =>
      expectSettingsKept(cli));
    if (LOGIN_CASES[cli.name])
      test(`${cli.name} in ${tool} keeps a login that it has renewed`, () => LOGIN_CASES[cli.name](cli));
    testContract(cli, ` in ${tool}`);
  }
}
