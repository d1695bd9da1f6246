import { defineConfig } from 'vitest/config';

export default defineConfig({
  define: { KLIQUE_VERSION: '"0.0.0"', KLIQUE_BUILD: '"test"' },
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/real/**'],
    globalSetup: 'test/support/global-setup.ts',
    testTimeout: 120_000,
    hookTimeout: 60_000,
    // End-to-end tests mostly wait for other processes, so more workers than cores pays off.
    maxWorkers: 4,
  },
});
