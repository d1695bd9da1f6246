import { defineConfig } from 'vitest/config';
import { installClis } from './support/install.ts';
import { installForges } from './support/install-forges.ts';
import { leaveTheNetwork } from './support/network.ts';

// In this order, since installing is the one step that needs the network.
installClis();
installForges();
leaveTheNetwork();

export default defineConfig({
  test: {
    include: ['test/real/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    reporters: ['verbose'],
    testTimeout: 300_000,
    hookTimeout: 60_000,
    fileParallelism: false,
  },
});
