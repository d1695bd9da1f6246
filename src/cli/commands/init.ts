import type { Chosen, InstalledAgent } from '../../client/views/index.ts';
import { client } from '../../startup/local-client.ts';
import { indent } from '../../text/words.ts';
import { agrees, askLine, hasTerminal } from '../ask.ts';
import { bold, dim, plain, print, yellow } from '../output.ts';

const PURPOSES = {
  setup: ['Set-up', 'runs once in each new worktree'],
  format: ['Format', "may rewrite a task's files before its checks"],
  verify: ['Checks', 'run after each task, and must pass'],
} as const;

const NEXT = `
Next:
  klique do "SMALL JOB"   builds one task, with no plan
  klique plan new "IDEA"  has the agent write a plan
  klique run              builds the newest plan; with --yes, while you are away
  klique                  opens the screen`;

export async function init({ yes }: { yes?: boolean }): Promise<void> {
  const { configName, agents, known, found, settled } = await client.inspectProject();
  const asks = !yes && hasTerminal();
  const chosen: Chosen = {};

  // The sandbox comes first, since it decides how free a hand the agent can safely have.
  const sandbox = await offerSandbox(asks);
  chosen.sandbox = sandbox === 'chosen';
  if (settled.agent) printSettled('Agent', settled.agent);
  else if (agents.length === 0) chosen.agent = await nameAgent(known, asks);
  else chosen.agent = await chooseAgent(agents, { asks, isSandboxed: sandbox !== 'off' });

  print(dim(found.sources.length > 0 ? `\nThe commands come from ${found.sources.join(', ')}. None is run now.` : ''));
  for (const key of ['setup', 'format', 'verify'] as const) {
    const [title, purpose] = PURPOSES[key];
    const commands = settled[key];
    if (commands) {
      printSettled(title, commands.join('; ') || 'none');
      continue;
    }
    if (key === 'format' && found.format.length === 0) continue;
    if (key === 'verify') for (const note of found.notes) print(yellow(note));
    print(`${bold(title)} ${dim(`(${purpose})`)}${asks ? '' : plain(`: ${found[key].join('; ') || 'none found'}`)}`);
    chosen[key] = asks ? await editCommands(found[key]) : found[key];
  }
  // The person may have typed a linter in.
  if (found.lintRemark && chosen.verify?.every((command) => found.verify.includes(command))) {
    chosen.lintRemark = found.lintRemark;
    print(yellow(found.lintRemark));
  }
  if (settled.verify_delivery) printSettled('Slow checks', settled.verify_delivery.join('; ') || 'none');
  else if (found.slow.length > 0) {
    chosen.slow = found.slow;
    print(
      `${bold('Slow checks')} ${dim('(off until you list them in "verify_delivery")')}: ${plain(found.slow.join('; '))}`,
    );
  }

  const keys = (await client.writeConfig(chosen)).map((key) => `"${key}"`);
  if (keys.length > 0) print(`\nWrote ${keys.join(', ')} to ${configName}.`);
  else print(`\nThere was nothing to add to ${configName}.`);
  if (!(settled.verify ?? chosen.verify)?.length)
    print(yellow('With no "verify" there, only the commands in a plan check its tasks.'));
  for (const { text, cure } of await client.findWaits()) print(`\n${yellow(text)}\n${plain(cure ?? '')}`);
  print(NEXT);
}

/** It is never turned on unasked, since a project's commands may need more than it allows. */
async function offerSandbox(asks: boolean): Promise<'on' | 'chosen' | 'off'> {
  const { isOn, problem } = await client.inspectSandbox();
  if (isOn) {
    printSettled('Sandbox', 'on');
    return 'on';
  }
  print(`${bold('Sandbox')} ${dim('(keeps agents and checks in their worktree, and away from your credentials)')}`);
  if (problem) print(plain(indent(problem)));
  else if (!asks) print('  It works here. To use it, add "sandbox": true, or pass --sandbox.');
  else
    print(
      dim('  An agent can then run commands all night without asking. Say no if your tests need Docker or a login.'),
    );
  const isChosen = asks && !problem && (await agrees('  Turn it on?', 'y'));
  print('');
  return isChosen ? 'chosen' : 'off';
}

function printSettled(title: string, value: string): void {
  print(`${bold(title)}: ${plain(value)}  ${dim('(set already)')}`);
}

async function nameAgent(known: readonly string[], asks: boolean): Promise<Chosen['agent']> {
  print(yellow(`No agent was found on PATH. klique looked for ${known.join(', ')}.`));
  const other = asks ? 'type the command of another here' : 'name another as "default_program"';
  print(`Install one and run klique init again, or ${other}.`);
  const command = asks ? await askLine('  Command (or just Enter): ') : '';
  return command ? { program: command, command, choices: [] } : undefined;
}

async function chooseAgent(
  agents: readonly InstalledAgent[],
  { asks, isSandboxed }: { asks: boolean; isSandboxed: boolean },
): Promise<Chosen['agent']> {
  const hasChoice = agents.length > 1;
  print(bold('Agent') + (hasChoice ? '' : plain(`: ${agents[0]?.program}`)));
  if (hasChoice) for (const [index, { program }] of agents.entries()) print(plain(`  ${index + 1}  ${program}`));
  const agent = agents[await pick(agents.length, 0, asks)];
  if (!agent?.choices.length) return agent && { ...agent, command: agent.program };

  const asItIs = { command: agent.program, allows: 'What your own settings for it allow.', isBypass: false };
  const choices: InstalledAgent['choices'] = agent.choices.some(({ command }) => command === agent.program)
    ? agent.choices
    : [...agent.choices, asItIs];
  print(`\n${bold('Permissions')} ${dim('(whatever the agent has to ask about waits until you are back)')}`);
  const caution = isSandboxed ? dim('  (within the sandbox)') : yellow('  (anywhere, as you)');
  for (const [index, { command, allows, isBypass }] of choices.entries()) {
    print(plain(`  ${index + 1}  ${command}`) + (isBypass ? caution : ''));
    print(dim(`     ${allows}`));
  }
  const usual = choices.findIndex(({ isBypass, mayAsk }) => (isSandboxed ? !mayAsk : !isBypass));
  return { ...agent, command: choices[await pick(choices.length, usual, asks)]?.command ?? agent.program };
}

async function pick(amount: number, usual: number, asks: boolean): Promise<number> {
  if (amount === 1) return 0;
  if (!asks) print(`  Took ${usual + 1}.`);
  while (asks) {
    const answer = await askLine(`  Which? [${usual + 1}] `);
    if (answer === '') break;
    if (/^\d+$/.test(answer) && Number(answer) >= 1 && Number(answer) <= amount) return Number(answer) - 1;
    print(yellow(`  Type a number from 1 to ${amount}, or just Enter.`));
  }
  return usual;
}

async function editCommands(found: readonly string[]): Promise<string[]> {
  if (found.length > 0) print(dim('  Enter keeps it. Or edit it; Ctrl-U empties it.'));
  else print(dim('  None found. Type one, or just Enter.'));
  const commands: string[] = [];
  for (const draft of found.length > 0 ? found : ['']) {
    const line = await askLine('  $ ', draft);
    // A "y" out of habit would otherwise become a part of the command.
    commands.push(draft && line.startsWith(draft) && /^y(es)?$/i.test(line.slice(draft.length)) ? draft : line);
  }
  return commands.filter(Boolean);
}
