import type { InstanceAction } from '../../client/views/index.ts';
import { client } from '../../startup/local-client.ts';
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
  sandbox?: boolean;
  yes?: boolean;
}

export async function create(title: string, options: NewOptions): Promise<void> {
  const { program = null, profile = null, prompt = null, base = null, autoyes = false, sandbox } = options;
  const { commands, isNeeded } = (await client.instanceChoices(options.program, profile)).consent;
  for (const line of commands) print(dim(line));
  // For a script, `klique new TITLE` is the whole command, so there the commands are shown and not asked about.
  if (isNeeded && !options.yes && hasTerminal()) await confirmRepoCommands();
  const request = { title, program, profile, prompt, base, autoyes, sandbox, wait: true, agreed: commands };
  const { message } = await client.createInstance(request);
  const name = oneLine(title);
  print(plain(`${message}\nEnter it with: klique attach ${name.startsWith('-') ? '-- ' : ''}${shellQuote(name)}`));
}

export async function list({ json }: { json?: boolean }): Promise<void> {
  const instances = await client.reviveInstances();
  if (json) printJson(instances, 2);
  else if (instances.length > 0) print(renderInstances(instances));
  else print(plain('There is no instance here. Make one with: klique new TITLE'));
}

export async function steer(name: string, action: InstanceAction, hasAgreed = false): Promise<void> {
  const { id } = await client.requireInstance(name);
  const consent = action.kind === 'pr' ? (await client.pushTarget(id)).consent : null;
  const agreed = consent?.commands ?? [];
  for (const line of agreed) print(dim(line));
  if (consent?.isNeeded && !hasAgreed) await confirmRepoCommands();
  if (action.kind === 'send') await client.reviveInstances();
  print(plain((await client.steerInstance({ id, action, agreed })).message));
}
