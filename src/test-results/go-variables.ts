import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../system/environment/environment.ts';
import { textOf } from './read-text.ts';

export const GO_SETTINGS = 'go.env';
/** Unlike -v, this spelling means nothing to `go build` and `go run`. Results are still cached. */
const VERBOSE = '-test.v=true';

/**
 * Makes `go test` name its tests. Where it can, it does so in a copy of the file that `go env -w` writes, since Makefiles
 * have their own uses for a variable called GOFLAGS.
 */
export function goVariables(env: Environment, folder: string, scripts: string): Environment {
  // A script may pass the variable as arguments to any go command, and only -v is good for all.
  if (env.GOFLAGS) return { GOFLAGS: `${/\$[({]?GOFLAGS/.test(scripts) ? '-v' : VERBOSE} ${env.GOFLAGS}` };
  const lines = env.GOENV === 'off' ? [] : textOf(env.GOENV || usualSettings(env)).split('\n');
  const isFlags = (line: string) => line.startsWith('GOFLAGS=');
  const flags = `GOFLAGS=${VERBOSE} ${lines.findLast(isFlags)?.slice('GOFLAGS='.length) ?? ''}`.trimEnd();
  const path = join(folder, GO_SETTINGS);
  writeFileSync(path, [...lines.filter((line) => !isFlags(line)), flags, ''].join('\n'), { mode: 0o600 });
  return { GOENV: path };
}

/** Whether these scripts may keep the setting from `go test`, or its lines from the log. */
export function maySilenceGo(scripts: string): boolean {
  return /GOFLAGS|GOENV|v=false|env -i|(?:docker|podman)[ -](?:run|exec|compose)|test\b.{0,200}(?:[^|]\|[^|]|>)|-bench|-list/.test(
    scripts,
  );
}

function usualSettings({ HOME = '/', XDG_CONFIG_HOME }: Environment): string {
  if (process.platform === 'darwin') return join(HOME, 'Library/Application Support/go/env');
  return join(XDG_CONFIG_HOME || join(HOME, '.config'), 'go/env');
}
