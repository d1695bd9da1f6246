import { type Failure, hasCode, KliqueError } from '../../errors.ts';
import type { KubernetesHost } from '../../project/config/hosts/kubernetes.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { findProgram } from '../../system/environment/environment.ts';
import { type ExecResult, exec } from '../../system/exec.ts';
import { oneLine } from '../../text/printable.ts';
import { shellJoin } from '../../text/shell-quote.ts';
import type { Ending } from '../transport.ts';

const LIMIT_SECONDS = 60;

/** The person's own kubectl, held to one context and namespace. */
export class Kubectl {
  constructor(
    private readonly settings: Pick<KubernetesHost, 'context' | 'namespace'>,
    private readonly env: Environment,
  ) {}

  argv(args: readonly string[]): string[] {
    return ['kubectl', `--context=${this.settings.context}`, `--namespace=${this.settings.namespace}`, ...args];
  }

  /** A command for the person to paste. */
  shown(...args: string[]): string {
    return shellJoin(this.argv(args));
  }

  async call(args: readonly string[], input?: string): Promise<ExecResult> {
    const program = findProgram('kubectl', this.env, '/');
    if (!program) throw new KliqueError('kubectl is not on PATH.', 'Install the one that your cluster asks for.', 1);
    const options = { env: this.env, abort: AbortSignal.timeout(LIMIT_SECONDS * 1000), ...(input && { input }) };
    return exec(program, this.argv(args).slice(1), options).catch((error: unknown) => {
      if (!hasCode(error, 'ABORT_ERR')) throw error;
      return { code: null, stdout: '', stderr: `kubectl ${args[0]} did not end within ${LIMIT_SECONDS} seconds.` };
    });
  }

  async output(...args: string[]): Promise<string> {
    return this.require(await this.call(args));
  }

  /** An object that is there already stays as it is. */
  async create(manifest: object): Promise<void> {
    // With no validation, an older cluster drops the fields that it does not know.
    const result = await this.call(['create', '--validate=false', '--filename=-'], JSON.stringify(manifest));
    if (!result.stderr.includes('(AlreadyExists)')) this.require(result);
  }

  require(result: ExecResult): string {
    if (result.code === 0) return result.stdout;
    const { problem, cure } = this.explain(result);
    throw new KliqueError(problem, cure, 1);
  }

  explain({ code, stderr }: Ending): Failure {
    // kubectl puts its own log, with a line for each retry, before what it has to say.
    const said = stderr.split('\n').filter((line) => line.trim() && !/^[EWI]\d{4} /.test(line));
    const problem = oneLine(said.at(-1) ?? `kubectl ended with status ${code ?? 'unknown'}.`);
    return { problem, cure: this.cureFor(problem) };
  }

  private cureFor(problem: string): string {
    const { context, namespace } = this.settings;
    if (problem.includes(`context was not found`) || problem.includes(`context "${context}" does not exist`))
      return 'Set "context" to one of the names that kubectl config get-contexts lists.';
    if (problem.includes(`namespaces "${namespace}" not found`))
      return `Set "namespace" to one that exists, or make it: ${this.shown('create', 'namespace', namespace)}`;
    if (/ cannot \w+ resource /.test(problem))
      return `Ask for the Role in klique's manual, docs/remote.md, in the namespace ${namespace}.`;
    if (/\((?:Forbidden|Invalid)\)| is invalid: /.test(problem))
      return "Change the host's settings to what the cluster allows, or ask its administrator.";
    return `This has to work with no prompt: ${this.shown('get', 'pods')}`;
  }
}
