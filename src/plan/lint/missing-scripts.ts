import * as z from 'zod';
import { orElse } from '../../errors.ts';
import { parseScript } from '../../text/shell-script.ts';
import { type Checkout, isPlainPath, joinPath, type Made } from './missing-work.ts';

/** A program that runs scripts by the names that a file gives them. */
interface Runner {
  program: string;
  noun: string;
  /** The last is the usual one. */
  files: string[];
  /** It also looks in the folders above. */
  climbs: boolean;
  /** True also when the file may get the name from elsewhere. */
  mayDefine(text: string, name: string): boolean;
}

/** With no runner, the name is the script's path. `folder` is where the command has gone to. */
interface Script {
  runner: Runner | null;
  name: string;
  folder: string;
}

const manifestSchema = z.object({
  scripts: z.record(z.string(), z.unknown()).default({}),
  workspaces: z.unknown().optional(),
});

const packageRunner = (program: string): Runner => ({
  program,
  noun: 'script',
  files: ['package.json'],
  climbs: true,
  mayDefine(text, name) {
    const manifest = orElse(() => manifestSchema.parse(JSON.parse(text)), null);
    // Yarn finds a name with a colon in any workspace.
    return (
      !manifest ||
      Object.hasOwn(manifest.scripts, name) ||
      (program === 'yarn' && name.includes(':') && manifest.workspaces !== undefined)
    );
  },
});

const MAKE: Runner = {
  program: 'make',
  noun: 'target',
  // The first two make a Makefile.
  files: ['CMakeLists.txt', 'configure.ac', 'GNUmakefile', 'makefile', 'Makefile'],
  climbs: false,
  mayDefine(text, name) {
    if (/^[ -]*s?include\b|\$\(eval\b|^\.DEFAULT *:|^(?:cmake_minimum_required|AC_INIT) *\(/im.test(text)) return true;
    const heads = [...text.replace(/\\\r?\n/g, ' ').matchAll(/^([^\t#:=\n][^#:=\n]*):(?!:?=)/gm)];
    return heads
      .flatMap(([, targets = '']) => targets.trim().split(/\s+/))
      .some((target) => {
        const [start = '', end] = target.split(/%|\$.*/);
        return end === undefined ? target === name : name.startsWith(start) && name.endsWith(end);
      });
  },
};

const JUST: Runner = {
  program: 'just',
  noun: 'recipe',
  files: ['.justfile', 'Justfile', 'justfile'],
  climbs: true,
  mayDefine: (text, name) =>
    /^(?:import|mod|set fallback)\b/m.test(text) ||
    [...text.matchAll(/^(?:alias +|@)?([\w-]+)[^:\n]*:/gm)].some(([, recipe]) => recipe === name),
};

const FOLDER_FLAG = /^(?:-C|--prefix|--dir|--directory|--cwd)(?:=(.+))?$/;
const QUIET_FLAG = /^(?:-s|--silent|-j\d+|-k|-B)$/;
/** pnpm and yarn run any other bare word as a program or a command of their own, if there is no such script. */
const ONLY_A_SCRIPT = /:|^(?:test|build|lint|typecheck|type-check|format|dev|e2e)$/;
const LAUNCHER = /^(?:(?:npx|bunx|(?:uv|poetry|pipenv) run|(?:pnpm|bundle) exec) )/;
const INTERPRETER = /^(?:sh|bash|zsh|source|node|tsx|ts-node|python[\d.]*|ruby|perl|php)$/;
const SCRIPT_PATH = /\.(?:sh|bash|zsh|[cm]?[jt]s|py|rb|pl|php)$|(?:^|\/)scripts\//;
const BUILT = /(?:^|\/)(?:dist|build|out|target|node_modules|vendor|\.?venv|tmp)\//;

/** The scripts that a command runs, as far as its words tell. */
export function scriptsRunBy(command: string): Script[] {
  const scripts: Script[] = [];
  let folder = '.';
  for (const { words: all } of parseScript(command).flatMap(({ parts }) => parts)) {
    const words = all.slice(
      Math.max(
        0,
        all.findIndex((word) => !/^\w+=/.test(word)),
      ),
    );
    if (words[0] !== 'cd') scripts.push(...scriptsOf(words, folder));
    else if (isPlainPath(`${words[1] ?? '~'}/`)) folder += `/${words[1]}`;
    else break;
  }
  return scripts;
}

export function isMissing({ runner, name }: Script, folder: string, checkout: Checkout, made: Made): boolean {
  if (!runner || runner.files.some((file) => made.writes(file))) return false;
  // To make, a file that exists is a target too.
  if (runner === MAKE && (BUILT.test(`${folder}/`) || checkout.has(`${folder || '.'}/${name}`))) return false;
  for (let place: string | null = folder; place !== null; place = runner.climbs ? joinPath(place, '..') : null) {
    const texts = runner.files.flatMap((file) => checkout.read(`${place || '.'}/${file}`) ?? []);
    if (texts.length > 0) return !texts.some((text) => runner.mayDefine(text, name));
  }
  return true;
}

function scriptsOf(words: string[], folder: string): Script[] {
  const launcherWords =
    LAUNCHER.exec(`${words.slice(0, 2).join(' ')} `)?.[0]
      .trim()
      .split(' ').length ?? 0;
  const [program = '', ...args] = words.slice(launcherWords);
  if (!['npm', 'pnpm', 'yarn', 'make', 'just'].includes(program)) {
    const name = INTERPRETER.test(program) ? (args[0] ?? '') : program.includes('/') ? program : '';
    const isScript = !name.startsWith('-') && isPlainPath(name) && SCRIPT_PATH.test(name) && !BUILT.test(name);
    return isScript ? [{ runner: null, name, folder }] : [];
  }
  const call = readArguments(args, folder, program === 'npm' || program === 'make' ? Infinity : 1);
  if (!call) return [];
  const [first = '', second = ''] = call.operands;
  const named = (runner: Runner, ...names: string[]) =>
    names.filter((name) => /^\w[\w:.-]*$/.test(name)).map((name) => ({ runner, name, folder: call.folder }));
  if (program === 'make') return named(MAKE, ...call.operands.filter((word) => !word.includes('.')));
  if (program === 'just') return named(JUST, first);
  const saysRun = first === 'run' || first === 'run-script';
  const name = saysRun ? second : first;
  const isScript =
    program === 'npm' ? saysRun || name === 'test' : (saysRun && program === 'pnpm') || ONLY_A_SCRIPT.test(name);
  return isScript ? named(packageRunner(program), name) : [];
}

/** Gives null for a flag that may lead elsewhere, such as to a workspace. Flags after `ownOperands` are the script's. */
function readArguments(args: string[], start: string, ownOperands: number) {
  const operands: string[] = [];
  let folder = start;
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined && word !== '--'; word = rest.shift()) {
    const folderFlag = FOLDER_FLAG.exec(word);
    if (folderFlag) {
      const target = folderFlag[1] ?? rest.shift() ?? '~';
      if (!isPlainPath(`${target}/`)) return null;
      folder += `/${target}`;
    } else if (!word.startsWith('-')) operands.push(word);
    else if (!QUIET_FLAG.test(word)) return null;
    if (operands.filter((one) => one !== 'run').length >= ownOperands) break;
  }
  return { operands, folder };
}
