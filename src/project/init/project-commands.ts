import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inFolder } from '../../plan/in-folder.ts';
import { decodeText } from '../../system/encoding.ts';
import { entriesOf, statsOf } from '../../system/folders.ts';
import { foldersUpFrom } from '../../system/paths.ts';
import { nodeToolchain } from './node.ts';
import { pythonToolchain } from './python.ts';
import { isLinter } from './scripts.ts';
import { taskRunnerOf } from './task-runner.ts';
import { type Files, routinesOf, type Toolchain } from './toolchain.ts';

const MAX_FILE_BYTES = 2 ** 20;

const TOOLCHAINS: readonly ((files: Files) => Toolchain | null)[] = [
  nodeToolchain,
  pythonToolchain,
  byMarker(['deno.json', 'deno.jsonc'], ({ read }, source) => ({
    verify: [/"test"\s*:\s*"(?![^"]*--watch)/.test(read(source)) ? 'deno task test' : 'deno test'],
  })),
  byMarker(['go.mod'], goCommands),
  byMarker(['Cargo.toml'], cargoCommands),
  byMarker(['Gemfile'], (files) => ({ setup: ['bundle install'], verify: rubyTests(files) })),
  byMarker(['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'], ({ has }) => ({
    verify: [`${has('gradlew') ? './gradlew' : 'gradle'} test`],
  })),
  byMarker(['pom.xml'], ({ has }) => ({ verify: [`${has('mvnw') ? './mvnw' : 'mvn'} -B test`] })),
  byMarker(['mix.exs'], () => ({ setup: ['mix deps.get'], verify: ['mix test'] })),
  byMarker(['composer.json'], ({ has }) => ({
    setup: ['composer install --no-interaction'],
    verify: has('phpunit.xml', 'phpunit.xml.dist') ? ['vendor/bin/phpunit'] : [],
  })),
  byMarker(['Package.swift'], () => ({ verify: ['swift test'] })),
  byMarker(['build.zig'], ({ read }) => ({ verify: read('build.zig').includes('"test"') ? ['zig build test'] : [] })),
  ({ list }) => {
    const [source, rival] = [/\.slnx?$/, /\.[cf]sproj$/].flatMap((ending) =>
      list().filter((name) => ending.test(name)),
    );
    // With two of them, dotnet refuses to choose.
    return source && !rival ? { source, verify: ['dotnet test'] } : null;
  },
];

/** The names by which a Makefile's recipe would run what a toolchain offers. */
const TOOL = /ruff (?:check|format)|mypy|black|go vet|gofmt|clippy|cargo fmt/;

/**
 * Finds the commands in the nearest folder that has tests, from `from` up to the checkout's root. Nothing is run.
 * A new worktree lacks the `untracked` files and folders, such as an ignored lockfile, so they count only as a last resort.
 */
export function findProjectCommands(repo: string, from = '', untracked: readonly string[] = []) {
  const tracked = nearestCommands(repo, from, new Set(untracked.map((path) => path.replace(/\/$/, ''))));
  if (tracked.hasTests) return tracked;
  const all = nearestCommands(repo, from, new Set());
  const note = "These rest on files that git does not track. Commit those, or klique's worktrees will lack them.";
  return all.hasTests ? { ...all, notes: [...all.notes, note] } : tracked;
}

function nearestCommands(repo: string, from: string, hidden: ReadonlySet<string>) {
  const root = filesOf(repo, '', hidden);
  for (const folder of foldersUpFrom(from).slice(0, -1)) {
    const commands = commandsIn({ ...filesOf(repo, folder, hidden), root }, folder);
    if (commands.hasTests) return commands;
  }
  return commandsIn(root, '');
}

/** The config's commands run at the root, so those of a subfolder change to it first. */
function commandsIn(files: Files, folder: string) {
  const there = (commands: string[] = []) => commands.map((command) => inFolder(command, folder));
  const found = TOOLCHAINS.flatMap((detect) => detect(files) ?? []);
  const runner = taskRunnerOf(files, found.find((one) => one.inEnvironment)?.inEnvironment);
  const all = runner ? [...found, runner] : found;
  // A project that has a `test` target has said how it is tested, whatever it is written in.
  const testers = runner?.verify?.length ? [runner] : found;
  const tests = testers.flatMap(({ verify }) => there(verify));
  const steps = runner?.steps.replace('golangci-lint', 'go vet') ?? '';
  const isInRunner = (command: string) => steps.includes(TOOL.exec(command)?.[0] ?? command);
  const listOf = (key: 'checks' | 'format' | 'slow') =>
    there([...found.flatMap((one) => one[key] ?? []).filter((one) => !isInRunner(one)), ...(runner?.[key] ?? [])]);
  const hasLint = all.some((one) => one.hasLint) || listOf('checks').some(isLinter);
  const fixingLint = hasLint ? undefined : all.find((one) => one.fixingLint)?.fixingLint;
  return {
    hasTests: tests.length > 0,
    setup: found.flatMap(({ setup = [], isInWorkspace }) => (isInWorkspace ? setup : there(setup))),
    format: listOf('format'),
    verify: [...listOf('checks'), ...tests],
    /** These often need a browser or a service, so they are only suggested. */
    slow: listOf('slow'),
    /** The files that the commands were found in. */
    sources: all.map(({ source }) => join(folder, source)),
    lintRemark: fixingLint
      ? `No check lints: "${fixingLint}" rewrites files. Add the linter to "verify" without --fix.`
      : null,
    notes: testers.flatMap(({ note }) => note ?? []),
  };
}

function goCommands(files: Files): Omit<Toolchain, 'source'> {
  const used = routinesOf(files) + files.read('.golangci.yml') + files.read('.golangci.yaml');
  return {
    verify: ['go test ./...'],
    checks: /\bgo[ -]?vet\b/.test(used) ? ['go vet ./...'] : [],
    format: /\bgo[ -]?fmt\b/.test(used) ? ['gofmt -w .'] : [],
  };
}

function cargoCommands(files: Files): Omit<Toolchain, 'source'> {
  const [manifest, used] = [files.read('Cargo.toml'), routinesOf(files)];
  const all = /^\[workspace\]/m.test(manifest) ? ' --workspace' : '';
  const strictly = /clippy.*(?:-D|--deny) ?warnings/.test(used) ? ' -- -D warnings' : '';
  const usesClippy = files.has('clippy.toml', '.clippy.toml') || /\bclippy\b/.test(manifest + used);
  const usesFmt = files.has('rustfmt.toml', '.rustfmt.toml') || /\bcargo(?: \+\w+)? fmt\b|\brustfmt\b/.test(used);
  return {
    verify: [`cargo test${all}`],
    checks: usesClippy ? [`cargo clippy${all}${strictly}`] : [],
    format: usesFmt ? ['cargo fmt --all'] : [],
  };
}

function byMarker(markers: string[], commands: (files: Files, source: string) => Omit<Toolchain, 'source'>) {
  return (files: Files): Toolchain | null => {
    const source = markers.find((marker) => files.has(marker));
    return source ? { source, ...commands(files, source) } : null;
  };
}

function rubyTests({ has, read }: Files): string[] {
  if (has('.rspec', 'spec/spec_helper.rb')) return ['bundle exec rspec'];
  if (has('bin/rails') && has('test')) return ['bin/rails test'];
  return /TestTask|task[ (]+:?test\b/.test(read('Rakefile')) ? ['bundle exec rake test'] : [];
}

function filesOf(repo: string, base: string, hidden: ReadonlySet<string>): Files {
  const isShown = (path: string) => !foldersUpFrom(join(base, path)).some((part) => hidden.has(part));
  return {
    has: (...paths) => paths.some((path) => isShown(path) && existsSync(join(repo, base, path))),
    read(path) {
      const file = join(repo, base, path);
      const stats = isShown(path) ? statsOf(file) : null;
      return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? decodeText(readFileSync(file)) : '';
    },
    list: (folder = '') =>
      entriesOf(join(repo, base, folder))
        .map(({ name }) => name)
        .filter((name) => isShown(join(folder, name))),
  };
}
