import type { Drafting, Outcome, PlanIdea } from '../../client/views/index.ts';
import { client } from '../../startup/local-client.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { count, indent } from '../../text/words.ts';
import { confirmRepoCommands, EXIT_INTERRUPTED, hasTerminal } from '../ask.ts';
import { followPlanner } from '../follow/planner.ts';
import { dim, green, plain, print, printJson, red, yellow } from '../output.ts';
import { howToAnswer, plannerHint, renderQuestion } from '../render.ts';
import { renderFinding } from './plan.ts';

const EXIT_CODES = { written: 0, failed: 1, cancelled: EXIT_INTERRUPTED, question: 3, left: EXIT_INTERRUPTED };

interface Output {
  json?: boolean;
}

export async function create(options: PlanIdea & Output & { yes?: boolean }): Promise<void> {
  const tell = tellerFor(options);
  const { goal, plan, consent, warnings } = await client.preparePlan(options);
  const { source } = goal;
  for (const warning of warnings) tell(yellow(warning));
  const origin = source?.tasks.length ? `the ${count(source.tasks.length, 'task')} of ${source.name}` : source?.name;
  tell(plain(`Writing ${plan}${origin ? ` from ${origin}` : ''}`));
  for (const line of consent.commands) tell(dim(line));
  if (consent.isNeeded && !options.yes && hasTerminal()) await confirmRepoCommands();

  const drafting = await client.draftPlan({ goal, program: options.program ?? null, agreed: consent.commands });
  await seeThrough(drafting, options, true);
}

export async function follow(typed: string | undefined, options: Output): Promise<void> {
  await seeThrough(await client.followPlanner(await client.findPlanner(typed)), options, false);
}

export async function stop(typed: string | undefined): Promise<void> {
  const id = await client.findPlanner(typed);
  await client.stopPlanner(id);
  await seeStopped(id);
}

export async function afterAnswer(id: string, choice: string): Promise<void> {
  if (choice.toLowerCase() === 'stop') await seeStopped(id);
  else print(plannerHint(id, 'The planner goes on in the background.'));
}

/** Returns once the planner's processes have ended, and says what is kept. */
async function seeStopped(id: string): Promise<void> {
  await seeThrough(await client.followPlanner(id), {}, false);
  process.exitCode = 0;
}

/** With --json, standard output holds the result alone. */
function tellerFor({ json }: Output): (styled: string) => void {
  return json ? (styled) => void process.stderr.write(`${styled}\n`) : print;
}

async function seeThrough(drafting: Drafting, { json }: Output, isOwner: boolean): Promise<void> {
  const tell = tellerFor({ json });
  const mayAsk = hasTerminal() && !json;
  const parting = await followPlanner(drafting, { tell, mayAsk, isOwner }).finally(() => drafting.close());
  if (parting.kind !== 'over') {
    process.exitCode = EXIT_CODES[parting.kind];
    if (parting.kind === 'question') {
      const { question } = parting;
      const none = { plan: null, tasks_json: null, prs: [], draft: null, findings: [] };
      if (json) printJson({ status: 'blocked', message: question.text, ...none, question }, 2);
      tell(`\n${renderQuestion(question)}\n\n${howToAnswer(question)}`);
    }
    return tell(plannerHint(drafting.id, 'The planner stays.'));
  }
  const { outcome, plan, folder, earlierDrafts } = drafting.finish();
  for (const draft of earlierDrafts) tell(yellow(`An earlier, interrupted planner left a draft: ${draft}`));
  process.exitCode = EXIT_CODES[outcome.status];
  if (json) printJson(outcome, 2);
  else print(outcome.plan ? renderPlan(outcome, outcome.plan) : renderFailure(outcome, plan, folder));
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
