import * as z from 'zod';
import { KliqueError, NO_ENVIRONMENT, notRunYet } from '../../errors.ts';
import type { Params } from '../../protocol/methods.ts';
import { SITE_METHODS, type SiteParams } from '../../sites/methods.ts';
import type { FarRun, PrivateThings } from '../../store/far-runs.ts';
import type { Environment } from '../../system/environment/environment.ts';
import type { Run } from '../../workflow/state.ts';
import { sendPrivateFiles, variablesOf } from './private-things.ts';
import { remarksOnPrivate } from './remarks.ts';
import { requireNoRival } from './rivals.ts';
import type { Sites } from './sites.ts';
import { steer } from './steer.ts';

type Command = SiteParams<'steer'>['command'];

const yesSchema = z.object({ kind: z.literal('answer'), id: z.string(), choice: z.string().regex(/^y(?:es)?$/i) });

/** Any command about a far run but `run`. Of the person's environment, only what they have agreed to goes with it. */
export async function forwardCommand(sites: Sites, command: Command, given: Environment | null) {
  const { plan } = command;
  const record = requireRecord(sites, plan);
  if (command.kind === 'resume') requireNoRival(sites, plan);
  const link = sites.link(record.site, null);
  const after = await link.use(plan, async (connection) => {
    const starts = agreesTo(record.offered, sites.copies.run(plan), command);
    const env = (starts && sites.environments.get(plan)) || given;
    if (starts) {
      if (!env && record.offered.env.length > 0) throw new KliqueError(NO_ENVIRONMENT, 'Answer from a shell.', 1);
      record.agreed = record.offered;
      sites.environments.delete(plan);
      await sendPrivateFiles(connection, record);
    }
    const request = {
      from: '',
      command: { ...command, plan: record.there.plan },
      variables: variablesOf(sites, record, env),
    };
    return steer(sites, link, connection, plan, request);
  });
  await sites.removeIfUnused(link, false);
  return { after };
}

/** A call of the facade, or with `read` the next part of a stream that one has opened. */
export async function forwardView(sites: Sites, { of: plan, method, args, env }: Params<'viewFarRun'>) {
  const { site, there } = requireRecord(sites, plan);
  const link = sites.link(site, env);
  link.requireNoRecentFailure();
  return link.use(plan, async (connection) => {
    if (method === 'read') return { value: await connection.request('read', SITE_METHODS.read.params.parse(args[0])) };
    return connection.request('view', SITE_METHODS.view.params.parse({ repo: there.repo, method, args }));
  });
}

/** Whether the command is a yes to a start question that lists these. */
function agreesTo(offered: PrivateThings, run: Run | undefined, command: Command): boolean {
  const question = run?.question;
  if (question?.kind !== 'start' || !('cause' in question) || yesSchema.safeParse(command).data?.id !== question.id)
    return false;
  const { cause } = question;
  return cause.kind === 'run' && remarksOnPrivate(offered).every((remark) => cause.remarks.includes(remark));
}

function requireRecord({ copies }: Sites, plan: string): FarRun {
  const record = copies.records.runs[plan];
  if (record) return record;
  throw notRunYet(plan);
}
