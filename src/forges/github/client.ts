import * as z from 'zod';
import { KliqueError } from '../../errors.ts';
import { findProgram } from '../../system/environment/environment.ts';
import { type ExecOptions, type ExecResult, exec } from '../../system/exec.ts';
import { parseJson } from '../../text/json.ts';
import { plainOutput } from '../../text/printable.ts';
import { clip, indent, lastLines } from '../../text/words.ts';
import { withoutCredentials } from '../address.ts';
import type { ForgeContext } from '../forge.ts';
import { sendWithinLimits } from '../rate-limit.ts';
import { Refused } from '../refused.ts';
import { type ApiResponse, isSuccess, parseResponse, refusalReason, withQuery, withTimeLimit } from '../response.ts';

const PAGE_SIZE = 100;
export const MAX_PAGES = 100;
const LOG_TAIL_BYTES = 2 ** 20;
const NOT_LOGGED_IN = 4;

/** An answer in which only the parts about CI are missing, because the login may not read them. */
const CiWithheld = z.object({
  errors: z.array(
    z.object({
      type: z.enum(['FORBIDDEN', 'INSUFFICIENT_SCOPES']),
      path: z.array(z.unknown()).refine((path) => path.some((step) => CI_FIELDS.has(step))),
    }),
  ),
});
const CI_FIELDS = new Set<unknown>(['commits', 'ref', 'statusCheckRollup', 'contexts', 'checkSuite']);

/** GitHub's API through `gh api`, so the login stays with gh. */
export class GitHubClient {
  constructor(
    private readonly context: ForgeContext,
    /** Null lets gh choose the host. */
    private readonly host: string | null,
    /** Added to each failure when it is only a guess that this is GitHub. */
    private readonly guessNote = '',
  ) {}

  async call<T>(method: string, path: string, schema: z.ZodType<T>, body?: unknown): Promise<T> {
    const { response } = await this.send(method, path, body);
    const what = `${method} ${path.split('?')[0]}`;
    if (isSuccess(response)) return parseResponse(response, schema, what);
    throw this.refusal(what, response);
  }

  /** GraphQL refuses with a 200, and may refuse only a part. `isWithheld` says that it did so with some of CI. */
  async query<T>(query: string, variables: object, schema: z.ZodType<T>): Promise<{ data: T; isWithheld: boolean }> {
    const { response, hasFailed } = await this.send('POST', 'graphql', { query, variables });
    const Answer = z.object({ data: schema });
    if (!hasFailed) return { data: parseResponse(response, Answer, 'POST graphql').data, isWithheld: false };
    const json = parseJson(response.text);
    const rest = CiWithheld.safeParse(json).success && Answer.safeParse(json).data;
    if (rest) return { data: rest.data, isWithheld: true };
    throw this.refusal('POST graphql', response);
  }

  async list<T>(path: string, schema: z.ZodType<T[]>): Promise<T[]> {
    const all: T[] = [];
    for (let page = 1; page <= MAX_PAGES; page++) {
      const items = await this.call('GET', withQuery(path, `per_page=${PAGE_SIZE}&page=${page}`), schema);
      all.push(...items);
      if (items.length < PAGE_SIZE) return all;
    }
    throw this.failure(`GitHub lists over ${MAX_PAGES} pages of ${path}.`, 'klique reads no more.');
  }

  /** The end of a log, or null when it has expired or may not be read. */
  async logTail(path: string): Promise<string | null> {
    const options = { tailBytes: LOG_TAIL_BYTES };
    let result = await this.gh(['--include', path], options);
    // A newer gh holds back text with colour codes unless it gets this flag, which an older one does not know.
    const flag = '--allow-escape-sequences';
    if (result.code !== 0 && result.stderr.includes(flag)) result = await this.gh(['--include', flag, path], options);
    // The tail of a long log has lost its headers.
    return result.code === 0 ? (parseHttp(result.stdout)?.text ?? result.stdout) : null;
  }

  private async send(method: string, path: string, body: unknown) {
    const input = JSON.stringify(body);
    const result = await this.gh(['--include', '--method', method, ...(input ? ['--input', '-'] : []), path], {
      input,
    });
    const response = parseHttp(result.stdout);
    if (!response) throw this.noResponseError(result);
    return { response, hasFailed: result.code !== 0 };
  }

  private gh(args: string[], options: Partial<ExecOptions>): Promise<ExecResult> {
    const refusalIn = ({ code, stdout }: ExecResult) => (code === 0 ? null : parseHttp(stdout));
    return sendWithinLimits(this.context, 'GitHub', () => this.runGh(args, options), refusalIn);
  }

  private runGh(args: string[], options: Partial<ExecOptions>): Promise<ExecResult> {
    const { context, host } = this;
    const program = findProgram('gh', context.env, context.cwd);
    if (!program) {
      const cure = `Install it (https://cli.github.com) and run "${this.login()}", or set "pr_command".`;
      throw this.failure('klique reaches GitHub through gh, which is not on PATH.', cure);
    }
    // Any of these variables would put colours or a trace in the output.
    const { GH_FORCE_TTY, CLICOLOR_FORCE, GH_DEBUG, DEBUG, ...inherited } = context.env;
    const quiet = { ...inherited, NO_COLOR: '1', GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1' };
    // Only GH_HOST can name a port. Other hosts go in the flag, since with GH_HOST gh does not check for a login.
    const env = host?.includes(':') ? { ...quiet, GH_HOST: host } : quiet;
    const argv = ['api', ...(host && !host.includes(':') ? ['--hostname', host] : []), ...args];
    context.onRequest?.();
    return withTimeLimit(context, 'gh', (abort) => exec(program, argv, { ...options, env, cwd: context.cwd, abort }));
  }

  private noResponseError({ code, stderr }: ExecResult): KliqueError {
    const said = indent(clip(lastLines(withoutCredentials(plainOutput(stderr)), 6), 800), '    ');
    return code === NOT_LOGGED_IN
      ? this.failure(`gh is not logged in:\n${said}`, `Run "${this.login()}", then retry.`)
      : this.failure(`gh got no answer from GitHub:\n${said}`, 'Check the network and "gh auth status", then retry.');
  }

  private refusal(what: string, response: ApiResponse): Refused {
    const { problem, cure } = this.failure(
      `GitHub refused ${what}: ${refusalReason(response)}`,
      this.cureFor(response),
    );
    return new Refused(response, problem, cure);
  }

  private cureFor({ status, text }: ApiResponse): string {
    if (status >= 500 || status === 429 || /rate limit/i.test(text)) return 'Retry in a while.';
    const variable = !this.host || /(^github|\.ghe)\.com$/.test(this.host) ? 'GH_TOKEN' : 'GH_ENTERPRISE_TOKEN';
    if (status === 401) return `Run "${this.login()}", then retry. If ${variable} is set, check that it is valid.`;
    if (status === 403 || status === 404) return 'Check with "gh auth status" that this login may use the repository.';
    return 'Put that right, then retry.';
  }

  private login(): string {
    return this.host && this.host !== 'github.com' ? `gh auth login --hostname ${this.host}` : 'gh auth login';
  }

  private failure(cause: string, cure: string): KliqueError {
    return new KliqueError(cause, `${cure}\n${this.guessNote}`.trimEnd(), 1);
  }
}

function parseHttp(output: string): ApiResponse | null {
  const status = /^HTTP\/[\d.]+ (\d{3})/.exec(output)?.[1];
  const gap = /\r?\n\r?\n/.exec(output);
  if (!status || !gap) return null;
  const lines = [...output.slice(0, gap.index).matchAll(/^([\w-]+): (.*)$/gm)];
  const headers = Object.fromEntries(lines.map(([, name = '', value]) => [name.toLowerCase(), value]));
  return { status: Number(status), headers, text: output.slice(gap.index + gap[0].length) };
}

/** GitHub has more than one name for itself. */
export function githubHost(host: string): string {
  return /^(www|ssh)\.github\.com$/.test(host) ? 'github.com' : host;
}
