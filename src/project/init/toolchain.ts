/** The checkout, as a detector may see it. A file that is missing or huge reads as empty. */
export interface Files {
  /** Whether any of these exists. */
  has(...paths: string[]): boolean;
  read(path: string): string;
  /** The names in a folder, by default the project's own. */
  list(folder?: string): string[];
  /** A package in a subfolder also gets the files at the repository's root. */
  root?: Files;
}

/** What one language's files say about setting up and testing the project. */
export interface Toolchain {
  source: string;
  setup?: string[];
  /** A workspace is installed at the repository's root, for all of its packages at once. */
  isInWorkspace?: boolean;
  /** Its tests. */
  verify?: string[];
  /** Linters and type checkers, which change no file. */
  checks?: string[];
  format?: string[];
  /** End-to-end and integration tests. */
  slow?: string[];
  /** A command that lints only while it rewrites files, and whether one of its checks or tests lints. */
  fixingLint?: string;
  hasLint?: boolean;
  /** Put before a command, this lets it find the tools that `setup` installs. */
  inEnvironment?: string;
  /** Why a command that the person might expect is not there. */
  note?: string;
}

const ROUTINE_FILES = ['.gitlab-ci.yml', '.pre-commit-config.yaml', 'tox.ini', 'noxfile.py', 'CONTRIBUTING.md'];

/** The text of the files that say which tools a project runs: its CI, its hooks and its guide for contributors. */
export function routinesOf({ read, list, root }: Files): string {
  const workflows = list('.github/workflows').map((name) => `.github/workflows/${name}`);
  return [...[...ROUTINE_FILES, ...workflows].map(read), root ? routinesOf(root) : ''].join('\n');
}

const WATCHING = [
  /\s--watch(?:All)?(?:=true)?(?=\s|$)/,
  /(?:^|[\s@:])(?:watch|watchexec|nodemon|ptw|pytest-watch|entr|onchange)(?=\s|$)/,
  /\b(?:mocha|vitest|ava|tsc)\b[^&|;]*\s-w(?=\s|$)/,
  /\bcypress open\b|\s--ui(?=\s|$)|\bvitest dev\b/,
];

/** Whether the script watches for changes. As a check, it would run until its time is up. */
export function neverEnds(script: string): boolean {
  return WATCHING.some((pattern) => pattern.test(script));
}

/** Whether the script only prints and exits, so that it would pass or fail whatever the code does. */
export function isPlaceholder(script: string): boolean {
  const commands = script.replace(/"[^"]*"|'[^']*'/g, '').split(/&&|\|\||[;\n]/);
  return commands.every((command) => /^\s*@?(?:(?:echo|printf|exit|true|false)\b[^|]*|:|#.*)?\s*$/.test(command));
}
