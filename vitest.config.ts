import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** Left out of `npm test`, to keep it short. */
const LONG = [
  'agent-git',
  'briefs',
  'cheats',
  'clean',
  'dead-ends',
  'delivery-crash',
  'filters',
  'folding',
  'going-faster',
  'hooks',
  'instance-git',
  'instances',
  'morning',
  'odd-machine',
  'own-git',
  'power-cut',
  'restacking',
  'restless-agents',
  'shared-git',
  'slow-checks',
  'sync-and-fix',
  'visits',
]
  .map((name) => `test/e2e/${name}.test.ts`)
  .concat('test/**/*.long.test.ts');

/** The largest files go first by default. The chaos test is small and slow, and would run alone at the end. */
class ChaosFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => (moduleId.endsWith('/chaos.test.ts') ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig(({ mode }) => ({
  define: { KLIQUE_VERSION: '"0.0.0"', KLIQUE_BUILD: '"test"' },
  test: {
    include: mode === 'long' ? LONG : ['test/**/*.test.ts'],
    exclude: ['test/real/**', ...(mode === 'short' ? LONG : [])],
    globalSetup: 'test/support/global-setup.ts',
    sequence: { sequencer: ChaosFirst },
    testTimeout: 120_000,
    hookTimeout: 60_000,
    // End-to-end tests mostly wait for other processes, so more workers than cores pays off.
    maxWorkers: 4,
  },
}));
