import * as z from 'zod';
import { unlessDenied } from './refused.ts';

const KEPT_MS = 10 * 60_000;
/** GitHub gives `write` for a maintainer and `read` for a triager. Only Gitea has `owner`. */
const MAY_WRITE = new Set(['write', 'admin', 'owner']);

export const Permission = z.object({ permission: z.string() });

/** Who may write to a repository. The forge is asked about each login once in ten minutes. */
export class Writers {
  private readonly known = new Map<string, { mayWrite: boolean; untilMs: number }>();

  /** `get` takes a path inside the repository's API, which is the same on GitHub and Gitea. */
  constructor(private readonly get: (path: string) => Promise<z.infer<typeof Permission>>) {}

  async has(login: string): Promise<boolean> {
    const known = this.known.get(login);
    if (known && Date.now() < known.untilMs) return known.mayWrite;
    const answer = await unlessDenied(this.get(`collaborators/${encodeURIComponent(login)}/permission`));
    const mayWrite = answer !== null && MAY_WRITE.has(answer.permission);
    this.known.set(login, { mayWrite, untilMs: Date.now() + KEPT_MS });
    return mayWrite;
  }
}
