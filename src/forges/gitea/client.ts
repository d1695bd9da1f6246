import * as z from 'zod';
import { KliqueError } from '../../errors.ts';
import { parseJson } from '../../text/json.ts';
import type { ForgeContext } from '../forge.ts';
import { requestJson } from '../http.ts';
import { isSuccess, parseResponse, refusalReason, withQuery } from '../response.ts';

export type GiteaKind = 'gitea' | 'forgejo';

const PROBE_LIMIT_MS = 10_000;
const PAGE_SIZE = 50;
const MAX_PAGES = 200;

const Version = z.object({ version: z.string() });

/** Whether Gitea or Forgejo is at this address. It is asked without a token. */
export async function probeGitea(context: ForgeContext, site: string): Promise<GiteaKind | null> {
  const timeoutMs = Math.min(context.timeoutMs, PROBE_LIMIT_MS);
  const url = new URL(`${site}/api/v1/version`);
  const response = await requestJson({ ...context, timeoutMs }, { method: 'GET', url });
  // A Gitea that shows nothing to visitors says so in these words.
  if (response.status === 403 && /only signed in user/i.test(response.text)) return 'gitea';
  const version = isSuccess(response) && Version.safeParse(parseJson(response.text)).data?.version;
  if (!version) return null;
  return version.includes('+gitea-') ? 'forgejo' : 'gitea';
}

/** Calls to the API of one repository, with the person's token. */
export class GiteaClient {
  readonly name: string;
  private readonly variable: string;
  private readonly token: string;

  constructor(
    private readonly context: ForgeContext,
    kind: GiteaKind,
    readonly site: string,
    private readonly repository: string,
  ) {
    this.name = kind === 'forgejo' ? 'Forgejo' : 'Gitea';
    const own = `${kind.toUpperCase()}_TOKEN`;
    this.variable = [own, 'GITEA_TOKEN', 'FORGEJO_TOKEN'].find((name) => context.env[name]?.trim()) ?? own;
    this.token = context.env[this.variable]?.trim() ?? '';
  }

  requireToken(): void {
    if (!this.token) throw new KliqueError(`${this.name} needs a token.`, this.tokenCure(), 1);
  }

  async call<T>(method: string, path: string, schema: z.ZodType<T>, body?: unknown): Promise<T> {
    const { context, name, site, repository, token } = this;
    if (!/^[!-~]*$/.test(token))
      throw new KliqueError(`${this.variable} holds characters that no token has.`, this.tokenCure(), 1);
    if (method !== 'GET') this.requireToken();
    const url = new URL(`${site}/api/v1/repos/${repository}/${path}`);
    const response = await requestJson(context, { method, url, body, authorization: token && `token ${token}` });
    const what = `${method} ${url.origin}${url.pathname}`;
    if (isSuccess(response)) return parseResponse(response, schema, what);
    // Some refusals repeat the token.
    const text = token ? response.text.replaceAll(token, '[token]') : response.text;
    const reason = refusalReason({ ...response, text });
    throw new KliqueError(`${name} refused ${what}: ${reason}`, this.cureFor(response.status), 1);
  }

  /** The server may cap a page at any size, so only an empty page ends a list. */
  async *list<T>(path: string, schema: z.ZodType<T[]>): AsyncGenerator<T> {
    for (let page = 1; page <= MAX_PAGES; page++) {
      const items = await this.call('GET', withQuery(path, `limit=${PAGE_SIZE}&page=${page}`), schema);
      if (items.length === 0) return;
      yield* items;
    }
    throw new KliqueError(`${this.name} lists over ${MAX_PAGES} pages of ${path}.`, 'klique reads no more.', 1);
  }

  private cureFor(status: number): string {
    if (status === 401 || status === 403 || (status === 404 && !this.token)) return this.tokenCure();
    if (status === 404)
      return `Check that ${this.variable} may see ${this.repository}, and that both branches are pushed.`;
    return status >= 500 || status === 429 ? 'Retry in a while.' : 'Put that right, then retry.';
  }

  private tokenCure(): string {
    return (
      `Make a token that may write to repositories at ${this.site}/user/settings/applications, ` +
      `export it as ${this.variable}, and run klique again from that shell.`
    );
  }
}
