import { createInterface } from 'node:readline/promises';
import type { Drafting, Outcome, PlanIdea } from '../../client/views/index.ts';
import { messageOf } from '../../errors.ts';
import { client } from '../../startup/local-client.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { count, indent } from '../../text/words.ts';
import { confirmRepoCommands, EXIT_INTERRUPTED, hasTerminal } from '../ask.ts';
import { dim, green, plain, print, printJson, red, yellow } from '../output.ts';
import { renderFinding } from './plan.ts';

const EXIT_CODES = { written: 0, failed: 1, cancelled: EXIT_INTERRUPTED };

export async function create(options: PlanIdea & { json?: boolean; yes?: boolean }): Promise<void> {
  // With --json, standard output holds the result alone.
  const tell = options.json ? (styled: string) => void process.stderr.write(`${styled}\n`) : print;
  const { goal, plan, consent, warnings } = await client.preparePlan(options);
  const { source } = goal;
  for (const warning of warnings) tell(yellow(warning));
  const origin = source?.tasks.length ? `the ${count(source.tasks.length, 'task')} of ${source.name}` : source?.name;
  tell(plain(`Writing ${plan}${origin ? ` from ${origin}` : ''}`));
  for (const line of consent.commands) tell(dim(line));
  if (consent.isNeeded && !options.yes && hasTerminal()) await confirmRepoCommands();

  const drafting = await client.draftPlan({ goal, program: options.program ?? null, agreed: consent.commands });
  await follow(drafting, tell, hasTerminal() && !options.json).finally(() => drafting.close());
  const { outcome, folder, earlierDrafts } = drafting.finish();
  for (const draft of earlierDrafts) tell(yellow(`An earlier, interrupted planner left a draft: ${draft}`));
  process.exitCode = EXIT_CODES[outcome.status];
  if (options.json) printJson(outcome, 2);
  else print(outcome.plan ? renderPlan(outcome, outcome.plan) : renderFailure(outcome, plan, folder));
}

async function follow(drafting: Drafting, tell: (styled: string) => void, mayAsk: boolean): Promise<void> {
  let isStopping = false;
  const interrupt = () => {
    // The engine clears up without this client too.
    if (isStopping) process.exit(EXIT_CODES.cancelled);
    isStopping = true;
    tell(dim('Stopping the planner.'));
    drafting.cancel();
  };
  process.on('SIGINT', interrupt);
  let offer: ReturnType<typeof offerToAttach> | null = null;
  try {
    for (let told = 0; ; ) {
      const { news, asking, isOver } = await drafting.next();
      if (offer && (offer.isTaken || news.length > told || !asking || isStopping)) {
        offer.withdraw();
        if (offer.isTaken) await drafting.attach().catch((error) => tell(red(messageOf(error))));
        offer = null;
        continue;
      }
      for (const line of news.slice(told)) tell(plain(line));
      told = news.length;
      if (isOver) return;
      if (asking && mayAsk && !isStopping) offer ??= offerToAttach(interrupt);
    }
  } finally {
    offer?.withdraw();
    process.off('SIGINT', interrupt);
  }
}

function offerToAttach(interrupt: () => void) {
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  const offer = { isTaken: false, withdraw: () => lines.close() };
  print('\x07Or press Enter to attach here.');
  lines.on('SIGINT', interrupt).once('line', () => {
    offer.isTaken = true;
  });
  return offer;
}

function renderPlan({ message, prs, findings }: Outcome, plan: string): string {
  return [
    ...(message ? [dim(indent(message))] : []),
    ...findings.map((finding) => renderFinding({ ...finding, file: plan })),
    green(`\nWrote ${plan} and its tasks.json. Neither is committed.`),
    ...prs.map(({ id, title, tasks }) => plain(`  PR ${id}: ${title} (${count(tasks, 'task')})`)),
    plain(`Read it, then build it with: klique run ${shellQuote(plan)}`),
  ].join('\n');
}

function renderFailure({ status, message, draft, findings }: Outcome, plan: string, folder: string): string {
  const lines = [(status === 'failed' ? red : plain)(`\n${message}`)];
  if (draft) {
    lines.push(
      ...findings.map((finding) => renderFinding({ ...finding, file: draft })),
      plain(`The draft is kept: ${draft}`),
      plain(`Finish it by hand as ${plan}, or hand it back with: klique plan new --from ${shellQuote(draft)}`),
    );
  } else lines.push(plain('It left no plan.'));
  return [...lines, dim(`The planner's briefs and output are in ${folder}`)].join('\n');
}
