import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withIncludes } from '../../src/system/sandbox/redact.ts';
import { folderWith } from '../support/folder-with.ts';

test('a config that is included from the home folder is found, whatever that folder is called', () => {
  const config = join(folderWith({ config: '[include]\npath = ~/tokens\n' }), 'config');
  expect(withIncludes([config], '/home/a$&b')).toEqual([config, '/home/a$&b/tokens']);
});
