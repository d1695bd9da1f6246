import * as z from 'zod';
import { KliqueError } from '../../errors.ts';
import { parseJson } from '../../text/json.ts';
import type { ForgeContext } from '../forge.ts';
import { requestJson } from '../http.ts';
import { sendWithinLimits } from '../rate-limit.ts';
import { Refused } from '../refused.ts';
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

  get hasToken(): boolean {
    return this.token !== '';
  }

  requireToken(): void {
    if (!this.token) throw new KliqueError(`${this.name} needs a token.`, this.tokenCure(), 1);
  }

  /** A path that starts with a slash is outside the repository. */
  async call<T>(method: string, path: string, schema: z.ZodType<T>, body?: unknown): Promise<T> {
    return (await this.send(method, path, schema, body)).answer;
  }

  /** The server may cap a page at any size, so a short page ends a list only if the server's total agrees. */
  async *list<T>(path: string, schema: z.ZodType<T[]>): AsyncGenerator<T> {
    for (let page = 1, seen = 0; page <= MAX_PAGES; page++) {
      const { answer, headers } = await this.send('GET', withQuery(path, `limit=${PAGE_SIZE}&page=${page}`), schema);
      yield* answer;
      seen += answer.length;
      if (answer.length === 0 || (answer.length < PAGE_SIZE && seen === Number(headers['x-total-count']))) return;
    }
    throw new KliqueError(`${this.name} lists over ${MAX_PAGES} pages of ${path}.`, 'klique reads no more.', 1);
  }

  async listAll<T>(path: string, schema: z.ZodType<T[]>): Promise<T[]> {
    const all: T[] = [];
    for await (const item of this.list(path, schema)) all.push(item);
    return all;
  }

  private async send<T>(method: string, path: string, schema: z.ZodType<T>, body?: unknown) {
    const { context, name, site, repository, token } = this;
    if (!/^[!-~]*$/.test(token))
      throw new KliqueError(`${this.variable} holds characters that no token has.`, this.tokenCure(), 1);
    if (method !== 'GET') this.requireToken();
    const url = new URL(`${site}/api/v1${path.startsWith('/') ? path : `/repos/${repository}/${path}`}`);
    const ask = () => requestJson(context, { method, url, body, authorization: token && `token ${token}` });
    const response = await sendWithinLimits(context, name, ask, (sent) => sent);
    const what = `${method} ${url.origin}${url.pathname}`;
    if (isSuccess(response)) return { answer: parseResponse(response, schema, what), headers: response.headers };
    // Some refusals repeat the token.
    const text = token ? response.text.replaceAll(token, '[token]') : response.text;
    const masked = { ...response, text };
    throw new Refused(masked, `${name} refused ${what}: ${refusalReason(masked)}`, this.cureFor(response.status));
  }

  private cureFor(status: number): string {
    if (status === 401 || status === 403 || (status === 404 && !this.token)) return this.tokenCure();
    if (status === 404)
      return `Check that ${this.variable} may see ${this.repository}, and that both branches are pushed.`;
    return status >= 500 || status === 429 ? 'Retry in a while.' : 'Put that right, then retry.';
  }

  private tokenCure(): string {
    return (
      `Make a token with write:repository, write:issue and read:user at ${this.site}/user/settings/applications, ` +
      `export it as ${this.variable}, and run klique again from that shell.`
    );
  }
}
