import {
  createInstance,
  type InstanceAction,
  instanceChoices,
  liveInstances,
  repoPrCommand,
  requireInstance,
  steerInstance,
} from '../../client/actions/instances.ts';
import { Project } from '../../client/project.ts';
import { oneLine } from '../../text/printable.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { confirmRepoCommands, hasTerminal } from '../ask.ts';
import { dim, plain, print, printJson } from '../output.ts';
import { renderInstances } from '../render.ts';

interface NewOptions {
  program?: string;
  profile?: string;
  prompt?: string;
  base?: string;
  autoyes?: boolean;
  yes?: boolean;
}

export async function create(title: string, options: NewOptions): Promise<void> {
  const { program = null, profile = null, prompt = null, base = null, autoyes = false } = options;
  const project = await Project.open();
  const { profiles, setup, notify, needsConsent } = instanceChoices(project, options.program);
  const agent = profiles.find(({ name }) => name === (profile ?? ''))?.command;
  const commands = [
    agent && `Agent: ${agent}`,
    ...setup.map((command) => `Set-up: ${command}`),
    notify && `When it needs you: ${notify}`,
  ];
  for (const line of commands) if (line) print(dim(line));
  // For a script, `klique new TITLE` is the whole command, so there they are shown and not asked about.
  if (needsConsent(profile) && !options.yes && hasTerminal()) await confirmRepoCommands();
  const { message } = await createInstance(project, { title, program, profile, prompt, base, autoyes }, true);
  const name = oneLine(title);
  print(plain(`${message}\nEnter it with: klique attach ${name.startsWith('-') ? '-- ' : ''}${shellQuote(name)}`));
}

export async function list({ json }: { json?: boolean }): Promise<void> {
  const instances = await liveInstances(await Project.open());
  if (json) printJson(instances, 2);
  else
    print(
      instances.length > 0
        ? renderInstances(instances)
        : plain('There is no instance here. Make one with: klique new TITLE'),
    );
}

export async function steer(name: string, action: InstanceAction, hasAgreed = false): Promise<void> {
  const project = await Project.open();
  const { id } = requireInstance(project, name);
  const prCommand = action.kind === 'pr' && repoPrCommand(project);
  if (prCommand) print(dim(`Pull request: ${prCommand}`));
  if (prCommand && !hasAgreed) await confirmRepoCommands();
  if (action.kind === 'send') await liveInstances(project);
  print(plain(await steerInstance(project, id, action)));
}
