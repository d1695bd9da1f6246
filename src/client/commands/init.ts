import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ADAPTERS } from '../../agents/adapters.ts';
import { loadConfig } from '../../project/config/load.ts';
import { checkUnattended } from '../../project/doctor/agents.ts';
import { type Finding, orRefusal } from '../../project/doctor/finding.ts';
import { findSandboxProblem } from '../../project/doctor/sandbox.ts';
import { type Setting, withSettings } from '../../project/init/config-text.ts';
import { findProjectCommands } from '../../project/init/project-commands.ts';
import { writeTextFile } from '../../project/trackers/editing/text-file.ts';
import { decodeStrictly } from '../../system/encoding.ts';
import { findProgram } from '../../system/environment/environment.ts';
import { listFiles } from '../../system/git/files.ts';
import { shellJoin } from '../../text/shell-quote.ts';
import type { Project } from '../project.ts';

const CONFIG_NAME = '.klique/config.json';

export interface InstalledAgent {
  program: string;
  /** Its command lines for unattended work, the safest first. */
  choices: { command: string; allows: string; isBypass: boolean; mayAsk?: boolean }[];
}

export interface Chosen {
  agent?: InstalledAgent & { command: string };
  sandbox?: boolean;
  setup?: string[];
  format?: string[];
  verify?: string[];
  /** These go into a comment, as a suggestion for `verify_delivery`. */
  slow?: string[];
  /** A comment on why no check lints. */
  lintRemark?: string;
}

/** What `klique init` starts from. It only reads files. */
export async function inspectProject({ home, repo, from, git }: Project) {
  const { config } = loadConfig(home.folder, repo);
  const agents = ADAPTERS.flatMap(({ programs, advice }): InstalledAgent[] => {
    const program = programs.find((name) => findProgram(name, git.env, repo));
    if (!program) return [];
    const choices = (advice?.unattended ?? []).map(({ flags, ...rest }) => ({
      ...rest,
      command: shellJoin([program, ...flags]),
    }));
    return [{ program, choices }];
  });
  const listed = (key: 'setup' | 'format' | 'verify' | 'verify_delivery') =>
    config.fromRepo.includes(key) || config[key].length > 0 ? config[key] : null;
  const role = config.phase_roles?.implementing;
  return {
    configName: CONFIG_NAME,
    agents,
    known: ADAPTERS.flatMap(({ programs }) => programs.slice(0, 1)),
    found: findProjectCommands(repo, from, await listFiles(git, 'untracked folders')),
    /** What either config says already. */
    settled: {
      agent: config.default_program ?? (role && config.profiles?.[role]?.program) ?? null,
      setup: listed('setup'),
      format: listed('format'),
      verify: listed('verify'),
      verify_delivery: listed('verify_delivery'),
    },
  };
}

/** Whether the sandbox is on already, and otherwise what keeps it from working here. */
export async function inspectSandbox({ home, repo, git }: Project) {
  const { sandbox } = loadConfig(home.folder, repo).config;
  return { isOn: sandbox.enabled, problem: sandbox.enabled ? null : await findSandboxProblem(home, sandbox, git) };
}

/** What in the config, as it is now, would keep an agent waiting for the person. */
export function findWaits({ home, repo, git }: Project): Promise<Finding[]> {
  const { config } = loadConfig(home.folder, repo);
  return orRefusal('agent', async () => checkUnattended({ config, program: undefined, repo, env: git.env }));
}

/** Adds what was chosen and is still not set. Returns the keys that it wrote. */
export function writeConfig(
  { home, repo }: Project,
  { agent, sandbox, setup, format, verify, slow = [], lintRemark }: Chosen,
): string[] {
  // The file may have been edited while the questions were open.
  const { fromRepo } = loadConfig(home.folder, repo).config;
  const others = (agent?.choices ?? []).flatMap(({ command, allows }) => [`  ${command}`, `      ${allows}`]);
  const suggestion = [
    'These would run once on each finished branch. Turn them on if "setup" gives them all that they need.',
    `"verify_delivery": [${slow.map((command) => JSON.stringify(command)).join(', ')}],`,
  ];
  const all: (Omit<Setting, 'value'> & { value: Setting['value'] | undefined })[] = [
    {
      key: 'default_program',
      value: agent?.command,
      comment: [
        `The agent that builds and reviews.${others.length > 0 ? ' Its permissions, the safest first:' : ''}`,
        ...others,
      ],
    },
    {
      key: 'sandbox',
      value: sandbox || undefined,
      comment: ['Agents, checks and hooks can write only to their worktree, and see no credentials.'],
    },
    {
      key: 'setup',
      value: setup,
      comment: ['These run once in each new worktree, which holds only what is committed.'],
    },
    { key: 'format', value: format, comment: ["These may rewrite a task's files before its checks."] },
    {
      key: 'verify',
      value: verify,
      comment: [
        ...(slow.length > 0 ? suggestion : []),
        'These run after each task. If one fails, the task goes back.',
        ...(lintRemark ? [lintRemark] : []),
      ],
    },
  ];
  // An empty list would count as a choice, and a later init would not look again.
  const settings = all.flatMap(({ value, ...rest }) =>
    (value === true || value?.length) && !fromRepo.includes(rest.key) ? { ...rest, value } : [],
  );
  const path = join(repo, CONFIG_NAME);
  if (settings.length === 0 && existsSync(path)) return [];
  const text = withSettings(existsSync(path) ? decodeStrictly(readFileSync(path), path) : '', settings);
  writeTextFile(path, path, { text, encoding: 'utf8' });
  return settings.map(({ key }) => key);
}
