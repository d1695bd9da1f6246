import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { BUILD } from '../system/version.ts';

/** Begins each line that is meant for klique. A login may print anything before it. */
export const MARK = 'klique-site:';

const LEAST_NODE = [20, 17];

/** It may meet any Node. It reads one line of files, and renames their folder into place once that is whole. */
const INSTALLER = `
var fs = require('fs'), path = require('path'), version = process.versions.node.split('.').map(Number);
if ((version[0] - ${LEAST_NODE[0]} || version[1] - ${LEAST_NODE[1]}) < 0) {
  console.log('\\n${MARK} lacks Node ${LEAST_NODE.join('.')} or later (it has ' + process.versions.node + ')');
  process.exit(1);
}
console.log('\\n${MARK} install');
require('readline').createInterface({ input: process.stdin }).on('line', function (line) {
  var files = JSON.parse(require('zlib').gunzipSync(Buffer.from(line, 'base64')));
  var folder = fs.mkdtempSync(process.argv[1] + '-');
  for (var name in files) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), files[name], { encoding: 'base64', flush: true });
  }
  fs.rmSync(process.argv[1], { recursive: true, force: true });
  fs.renameSync(folder, process.argv[1]);
  process.exit(0);
});`;

const SCRIPT = `
lacks=
command -v node >/dev/null || lacks=Node
command -v git >/dev/null || lacks="\${lacks:+$lacks and }git"
[ -z "$lacks" ] || { printf '\\n%s\\n' "${MARK} lacks $lacks"; exit 1; }
(umask 077 && mkdir -p -- "$1/builds") && cd -- "$1" >/dev/null || exit
[ -f "builds/$2/klique.js" ] || node -e "$3" "builds/$2" || exit
KLIQUE_HOME=$(pwd -P)/home exec node "builds/$2/klique.js" serve`;

/** Serves a site from its folder, with this very build, which it asks for if the site does not have it. */
export function serveCommand(folder: string): string[] {
  return ['/bin/sh', '-c', SCRIPT, 'klique', folder, BUILD, INSTALLER];
}

/** This build's files, as the line that the installer reads. */
export function packedBuild(): string {
  const folder = fileURLToPath(new URL('.', import.meta.url));
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => !name.startsWith('cache/') && statSync(join(folder, name)).isFile())
    .map((name) => [name, readFileSync(join(folder, name), 'base64')]);
  return `${gzipSync(JSON.stringify(Object.fromEntries(files))).toString('base64')}\n`;
}
