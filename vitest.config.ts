import { defineConfig } from 'vitest/config';

/** Left out of `npm test`, to keep it short. Each of their subjects has quicker tests too. */
const LONG = ['cheats', 'dead-ends', 'delivery-crash', 'going-faster', 'power-cut', 'sync-and-fix'].map(
  (name) => `test/e2e/${name}.test.ts`,
);

export default defineConfig(({ mode }) => ({
  define: { KLIQUE_VERSION: '"0.0.0"', KLIQUE_BUILD: '"test"' },
  test: {
    include: mode === 'long' ? LONG : ['test/**/*.test.ts'],
    exclude: ['test/real/**', ...(mode === 'short' ? LONG : [])],
    globalSetup: 'test/support/global-setup.ts',
    testTimeout: 120_000,
    hookTimeout: 60_000,
    // End-to-end tests mostly wait for other processes, so more workers than cores pays off.
    maxWorkers: 4,
  },
}));
