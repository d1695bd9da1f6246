import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findProgram } from '../../src/system/environment/environment.ts';

// The tests' PATH holds these and nothing else, so no agent CLI of this machine can be found.
const TOOLS = `git git-crypt tmux sh bash env flock perl ps mkfifo date sleep cat cp mv rm mkdir rmdir touch ls ln chmod head tail
  grep sed awk tr wc cut sort seq yes dirname basename uname setsid nohup mktemp find xargs expr readlink id stty npm make bwrap`;

/** Builds the program once, into a folder of this test run's own. */
export default function setup({ provide }) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'klique-build-')));
  const [dist, tools] = [join(folder, 'dist'), join(folder, 'tools')];
  execFileSync(process.execPath, ['scripts/build.mjs'], { env: { KLIQUE_DIST: dist }, stdio: 'inherit' });
  mkdirSync(tools);
  for (const tool of TOOLS.split(/\s+/)) {
    const path = findProgram(tool, { PATH: process.env.PATH }, '/');
    if (path) symlinkSync(path, join(tools, tool));
  }
  // macOS has none.
  if (!existsSync(join(tools, 'setsid')))
    writeFileSync(join(tools, 'setsid'), `#!/bin/sh\nexec perl -MPOSIX -e 'setsid; exec @ARGV' "$@"\n`, {
      mode: 0o755,
    });
  symlinkSync(process.execPath, join(tools, 'node'));
  symlinkSync(join(dist, 'klique.js'), join(tools, 'klique'));
  provide('dist', dist);
  provide('tools', tools);
  return () => rmSync(folder, { recursive: true, force: true });
}
