import * as z from 'zod';
import { splitFarPlan } from '../../project/plans/name.ts';
import { METHODS, type Method } from '../../protocol/methods.ts';
import { SITE_METHODS } from '../../sites/methods.ts';
import type { Runs } from '../loop/runs.ts';
import { previewRun } from '../start/start-run.ts';
import { forwardCommand } from './forward.ts';
import { previewSending, sendRun } from './send-run.ts';
import type { Sites } from './sites.ts';

const aboutPlan = z.looseObject({ plan: z.string(), env: z.record(z.string(), z.string()).nullish() });

/** What carries out a request about a far run's plan, in place of the engine's own handler. Null for any other request. */
export function farHandler(sites: Sites, runs: Runs, method: Method, params: unknown): (() => Promise<unknown>) | null {
  const { env = null, ...request } = aboutPlan.safeParse(params).data ?? { plan: '' };
  const farPlan = splitFarPlan(request.plan);
  if (!farPlan) return null;
  if (method === 'run') return () => sendRun(sites, METHODS.run.params.parse(params), farPlan);
  if (method !== 'preview')
    return () =>
      forwardCommand(sites, SITE_METHODS.steer.params.shape.command.parse({ ...request, kind: method }), env);
  return async () => {
    const asked = METHODS.preview.params.parse(params);
    const remarks = await previewSending(sites, asked, farPlan);
    const site = { name: farPlan.host, last_question: 0, remarks, has_variables: false, sections: farPlan.section };
    const preview = await previewRun(runs, {
      ...asked,
      plan: farPlan.source,
      site,
      queue: asked.queue && { stack_on: null },
    });
    // What this machine lacks says nothing of that one.
    return { ...preview, problems: [] };
  };
}
