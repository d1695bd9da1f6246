import { randomUUID } from 'node:crypto';
import type { PermissionOption } from '@agentclientprotocol/sdk';
import { readStored } from '../../../system/files.ts';
import { printable } from '../../../text/printable.ts';
import { excerpt } from '../../turn-states.ts';
import { type Answer, answerPath, answerSchema, idOf, type Request, type Tell } from '../messages.ts';
import { CHOICES } from './options.ts';
import type { Terminal } from './terminal.ts';
import { describeCall, type ToolCall } from './tool-calls.ts';
import type { Transcript } from './transcript.ts';

const MAX_OPTIONS = 20;
const MAX_SUBJECT = 4000;
const POLL_MS = 100;

export interface Places {
  /** The attempt's folder, where the engine leaves an answer. */
  folder: string;
  tell: Tell;
  terminal: Terminal;
  transcript: Transcript;
}

/** Asks in the pane and through the engine at once. Null when the request is withdrawn before either has an answer. */
export async function askPerson(
  call: ToolCall,
  offered: readonly PermissionOption[],
  withdrawn: AbortSignal,
  { folder, tell, terminal, transcript }: Places,
): Promise<{ option: PermissionOption; text: string | null } | null> {
  const options = offered.slice(0, MAX_OPTIONS);
  const { action, subject } = describeCall(call);
  const request: Request = {
    nonce: randomUUID(),
    action,
    subject: shortened(printable(subject)),
    options: named(options),
  };
  const menu = request.options.map(({ label }, index) => `${index + 1}  ${label}`);
  transcript.note(`\nThe agent asks for permission ${action}:`, 'warning', subject);
  transcript.note(menu.join('\n'), 'bold');
  tell({ type: 'asks', request });

  const path = answerPath(folder, idOf(request));
  const cleanUps: (() => void)[] = [];
  const answer = await new Promise<Answer | null>((resolve) => {
    const onAbort = () => resolve(null);
    const timer = setInterval(() => {
      const left = readStored(path, answerSchema);
      if (left) resolve(left);
    }, POLL_MS);
    withdrawn.addEventListener('abort', onAbort);
    cleanUps.push(
      terminal.offer(options.length, (index) => resolve({ choice: request.options[index]?.choice ?? '', text: null })),
      () => clearInterval(timer),
      () => withdrawn.removeEventListener('abort', onAbort),
    );
  });
  for (const cleanUp of cleanUps) cleanUp();
  tell({ type: 'working' });
  const option = options[request.options.findIndex(({ choice }) => choice === answer?.choice)];
  transcript.note(option ? `You answered: ${excerpt(option.name, 200)}` : 'The request was withdrawn.');
  return option ? { option, text: answer?.text ?? null } : null;
}

/** Gives each option its word. A second of one kind is "yes2". */
function named(options: readonly PermissionOption[]): Request['options'] {
  return options.map(({ kind, name }, index) => {
    const earlier = options.slice(0, index).filter((other) => other.kind === kind).length;
    return { choice: `${CHOICES[kind]}${earlier > 0 ? earlier + 1 : ''}`, label: excerpt(name, 200) };
  });
}

function shortened(subject: string): string {
  const more = subject.length - MAX_SUBJECT;
  return more > 0
    ? `${subject.slice(0, MAX_SUBJECT)}\n… and ${more} more characters, which only its pane shows`
    : subject;
}
