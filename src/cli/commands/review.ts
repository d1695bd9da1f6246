import type { Follower, LatestReview } from '../../client/views/index.ts';
import { KliqueError } from '../../errors.ts';
import { client } from '../../startup/local-client.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { agrees, EXIT_INTERRUPTED, hasTerminal } from '../ask.ts';
import { runExitCode } from '../follow/ending.ts';
import { type FollowOptions, followToEnd } from '../follow/follow.ts';
import { plain, print, printJson } from '../output.ts';
import { backgroundHint } from '../render.ts';
import { printVerdict, reviewExitCode } from '../verdict.ts';

interface ReviewOptions extends FollowOptions {
  base?: string;
  text?: string;
  send?: boolean;
  last?: boolean;
  program?: string;
  yes?: boolean;
  headless?: boolean;
  sandbox?: boolean;
}

export async function review(name: string, options: ReviewOptions): Promise<void> {
  const { send = false, json = false } = options;
  if (send) await client.requireRecipient(name);
  const ended = await (options.last ? showLast(name, json) : follow(name, options));
  if (!ended?.verdict || ended.instance === null) return;
  if (!ended.verdict.can_send) {
    if (send && !json) print(plain('There are no findings to send.'));
    return;
  }
  if (send || (hasTerminal() && !json && (await agrees(`Send the findings to "${ended.name}"?`)))) {
    const { message } = await client.sendFindings(ended.instance);
    if (json) printJson({ event: 'sent', message });
    else print(plain(message));
  } else if (!json) {
    print(plain(`To send the findings to its agent: ${ended.command.replace('--last', '--last --send')}`));
  }
}

async function follow(name: string, options: ReviewOptions): Promise<LatestReview | null> {
  const { base, text, program, yes, headless, sandbox } = options;
  let follower: Follower | undefined;
  const leave = () => {
    const view = follower?.read().view;
    if (view && view.mode !== 'finished') console.error(`\n${backgroundHint(view.path, view)}`);
    process.exit(EXIT_INTERRUPTED);
  };
  process.on('SIGINT', leave);
  follower = await client.followReview(name, { base, text, flags: { program, yes, headless, sandbox } });
  try {
    process.exitCode = await followToEnd(follower, options, runExitCode);
  } finally {
    follower.close();
  }
  return client.reviewOfPlan(follower.plan);
}

async function showLast(name: string, json: boolean): Promise<LatestReview> {
  const last = await client.requireReview(name);
  if (!last.verdict)
    throw new KliqueError(
      `The review ${last.path} has not ended.`,
      `To follow it: klique run ${shellQuote(last.path)}`,
      1,
    );
  printVerdict(last, json);
  process.exitCode = reviewExitCode(last);
  return last;
}
