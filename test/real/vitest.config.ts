import { defineConfig } from 'vitest/config';

export default defineConfig({
  define: { KLIQUE_VERSION: '"0.0.0"', KLIQUE_BUILD: '"test"' },
  test: {
    include: ['test/real/**/*.test.ts'],
    globalSetup: ['test/real/support/prepare.ts', 'test/support/global-setup.ts'],
    reporters: ['verbose'],
    testTimeout: 600_000,
    hookTimeout: 60_000,
    fileParallelism: false,
  },
});
