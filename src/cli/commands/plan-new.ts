import { type Drafting, kliqueIn, type PlanIdea } from '../../client/views/index.ts';
import { client } from '../../startup/local-client.ts';
import { count } from '../../text/words.ts';
import { confirmRepoCommands, EXIT_INTERRUPTED, hasTerminal } from '../ask.ts';
import { EXIT_QUESTION } from '../follow/ending.ts';
import { followPlanner } from '../follow/planner.ts';
import { dim, plain, print, printJson, yellow } from '../output.ts';
import { howToAnswer, plannerHint, renderQuestion } from '../render.ts';
import { printPlannerResult } from './plan-result.ts';

const EXIT_CODES = {
  written: 0,
  unchanged: 0,
  failed: 1,
  cancelled: EXIT_INTERRUPTED,
  question: EXIT_QUESTION,
  left: EXIT_INTERRUPTED,
};

interface Output {
  json?: boolean;
  /** What the planner did earlier is of no use to a person who stops it. */
  skipsNews?: boolean;
}

interface Options extends Output {
  yes?: boolean;
  program?: string;
  sandbox?: boolean;
}

export async function create(options: PlanIdea & Options): Promise<void> {
  const prepared = await client.preparePlan(options);
  const { source, idea } = prepared.goal;
  const origin = source?.tasks.length ? `the ${count(source.tasks.length, 'task')} of ${source.name}` : source?.name;
  const hint =
    idea && source?.tasks.length ? '\nThat plan stays as it is. klique plan revise changes one in place.' : '';
  await start(prepared, `Writing ${prepared.plan}${origin ? ` from ${origin}` : ''}${hint}`, options);
}

export async function revise(typed: string, request: string, options: Options): Promise<void> {
  const prepared = await client.prepareRevision(typed, request, options);
  await start(prepared, `Revising ${prepared.plan}`, options);
}

async function start(prepared: Awaited<ReturnType<typeof client.preparePlan>>, heading: string, options: Options) {
  const { goal, consent, warnings, resumes } = prepared;
  const tell = tellerFor(options);
  if (resumes) {
    tell(plain('A planner has this request already. Following it.'));
    return seeThrough(await client.followPlanner(resumes), options, false);
  }
  for (const warning of warnings) tell(yellow(warning));
  tell(plain(heading));
  for (const line of consent.commands) tell(dim(line));
  if (consent.isNeeded && !options.yes && hasTerminal()) await confirmRepoCommands();
  const { program = null, sandbox } = options;
  const drafting = await client.draftPlan({ goal, program, sandbox, agreed: consent.commands });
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

/** `otherRepo` is the planner's repository, if the answer was typed elsewhere. */
export async function afterAnswer(id: string, choice: string, otherRepo: string | null): Promise<void> {
  if (choice.toLowerCase() === 'stop') await seeStopped(id, otherRepo ? client.at(otherRepo) : client);
  else print(plannerHint(id, 'The planner goes on in the background.', kliqueIn(otherRepo)));
}

/** Returns once the planner's processes have ended, and says what is kept. */
async function seeStopped(id: string, owner = client): Promise<void> {
  await seeThrough(await owner.followPlanner(id), { skipsNews: true }, false);
  process.exitCode = 0;
}

/** With --json, standard output holds the result alone. */
function tellerFor({ json }: Output): (styled: string) => void {
  return json ? (styled) => void process.stderr.write(`${styled}\n`) : print;
}

async function seeThrough(drafting: Drafting, { json, skipsNews }: Output, isOwner: boolean): Promise<void> {
  const tell = tellerFor({ json });
  const mayAsk = hasTerminal() && !json;
  const parting = await followPlanner(drafting, { tell: skipsNews ? () => {} : tell, mayAsk, isOwner }).finally(() =>
    drafting.close(),
  );
  if (parting.kind !== 'over') {
    process.exitCode = EXIT_CODES[parting.kind];
    if (parting.kind === 'question') {
      const { question } = parting;
      const none = { plan: null, tasks_json: null, prs: [], draft: null, findings: [], notes: null, changes: [] };
      if (json) printJson({ status: 'blocked', message: question.text, ...none, question }, 2);
      tell(`\n${renderQuestion(question)}\n\n${howToAnswer(question)}`);
    }
    return tell(plannerHint(drafting.id, 'The planner stays.'));
  }
  const result = drafting.finish();
  const { outcome, isRevision, run, earlierDrafts } = result;
  for (const draft of earlierDrafts) tell(yellow(`An earlier, interrupted planner left a draft: ${draft}`));
  process.exitCode = EXIT_CODES[outcome.status];
  if (json) printJson({ ...outcome, ...(isRevision && { run }) }, 2);
  else printPlannerResult(result);
}
