import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inFolder } from '../../plan/in-folder.ts';
import { decodeText } from '../../system/files.ts';
import { entriesOf, statsOf } from '../../system/folders.ts';
import { foldersUpFrom } from '../../system/paths.ts';
import { nodeToolchain } from './node.ts';
import { pythonToolchain } from './python.ts';
import { type Files, isPlaceholder, neverEnds, type Toolchain } from './toolchain.ts';

const MAX_FILE_BYTES = 2 ** 20;

const TOOLCHAINS: readonly ((files: Files) => Toolchain | null)[] = [
  nodeToolchain,
  pythonToolchain,
  byMarker(['deno.json', 'deno.jsonc'], ({ read }, source) => ({
    verify: [/"test"\s*:\s*"(?![^"]*--watch)/.test(read(source)) ? 'deno task test' : 'deno test'],
  })),
  byMarker(['go.mod'], () => ({ verify: ['go test ./...'] })),
  byMarker(['Cargo.toml'], ({ read }) => ({
    verify: [/^\[workspace\]/m.test(read('Cargo.toml')) ? 'cargo test --workspace' : 'cargo test'],
  })),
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

const RUNNERS = [
  { program: 'just', files: ['justfile', 'Justfile', '.justfile'], rule: /^@?test(?: +(?:\*\w+|\w+=\S+))* *:(?!=)/m },
  {
    program: 'make',
    files: ['GNUmakefile', 'makefile', 'Makefile'],
    rule: /^(?:[\w-]+ +)*test(?: +[\w-]+)* *::?(?![:=])/m,
  },
];

/** Finds the commands in the nearest folder that has tests, from `from` up to the checkout's root. Nothing is run. */
export function findProjectCommands(repo: string, from = '') {
  const root = filesOf(repo);
  for (const folder of foldersUpFrom(from).slice(0, -1)) {
    const commands = commandsIn({ ...filesOf(join(repo, folder)), root }, folder);
    if (commands.verify.length > 0) return commands;
  }
  return commandsIn(root, '');
}

/** The config's commands run at the root, so those of a subfolder change to it first. */
function commandsIn(files: Files, folder: string) {
  const there = (commands: string[] = []) => commands.map((command) => inFolder(command, folder));
  const found = TOOLCHAINS.flatMap((detect) => detect(files) ?? []);
  // A project that has a `test` target has said how it is tested, whatever it is written in.
  const runner = runnerOf(files);
  const all = runner ? [...found, runner] : found;
  return {
    setup: found.flatMap(({ setup = [], isInWorkspace }) => (isInWorkspace ? setup : there(setup))),
    verify: (runner ? [runner] : found).flatMap(({ verify }) => there(verify)),
    /** The files that the commands were found in. */
    sources: all.map(({ source }) => join(folder, source)),
    notes: runner ? [] : found.flatMap(({ note }) => note ?? []),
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

function runnerOf({ list, read }: Files): Toolchain | null {
  for (const { program, files, rule } of RUNNERS) {
    const source = files.find((name) => list().includes(name));
    const text = source ? read(source) : '';
    const start = text.search(rule);
    if (!source || start < 0) continue;
    const [head = '', ...body] = /^.*(?:\r?\n[ \t]+.*)*/.exec(text.slice(start))?.[0].split('\n') ?? [];
    const doesWork = /:\s*[^\s:#]/.test(head) || !isPlaceholder(body.join('\n'));
    if (doesWork && !neverEnds(body.join('\n'))) return { source, verify: [`${program} test`] };
  }
  return null;
}

function filesOf(repo: string): Files {
  return {
    has: (...paths) => paths.some((path) => existsSync(join(repo, path))),
    read(path) {
      const stats = statsOf(join(repo, path));
      return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? decodeText(readFileSync(join(repo, path))) : '';
    },
    list: (folder = '') => entriesOf(join(repo, folder)).map(({ name }) => name),
  };
}
