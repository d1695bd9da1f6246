import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as z from 'zod';
import { KliqueError } from '../../errors.ts';
import { transportTo } from '../../sites/hosts.ts';
import { SITE_METHODS } from '../../sites/methods.ts';
import { readStream } from '../../sites/streams.ts';
import type { FarRun } from '../../store/far-runs.ts';
import { askEngine } from '../connection/connection.ts';
import type { Project } from '../project.ts';
import type { DeliveryRef, TaskRef } from '../views/subject.ts';
import { transportEnv } from './reach.ts';
import { RESULTS } from './results.ts';

/** The client of a far run's site, for one task or delivery. The engine has the connection. */
export class FarClient {
  constructor(
    private readonly project: Project,
    private readonly record: FarRun,
    private readonly ref: TaskRef | DeliveryRef,
  ) {}

  async view<M extends keyof typeof RESULTS>(method: M, args: readonly unknown[]) {
    return (await this.call<unknown>(method, [this.refThere(), ...args], RESULTS[method])) as z.output<
      (typeof RESULTS)[M]
    >;
  }

  async *patch(stat: boolean): AsyncGenerator<Buffer> {
    const stream = await this.call('patch', [this.refThere(), stat], z.int());
    yield* readStream(() => this.call('read', [{ stream }], SITE_METHODS.read.result));
  }

  /** Gives this process's terminal to `klique attach` there. */
  async attach(): Promise<void> {
    const { project, record, ref } = this;
    const site = project.stored.far.sites[record.site];
    const task = project.runOf(ref.plan)?.run.tasks.find(({ key }) => ref.kind === 'task' && key === ref.key);
    if (!site || !task) throw new KliqueError('The run no longer has that task.', '', 1);
    // No request to the engine has to come before this one.
    await askEngine(project, 'mayISteer', {});
    const { launcher, repo, plan } = record.there;
    const env = transportEnv(project);
    const command = [launcher, '-C', repo, 'attach', `--plan=${plan}`, '--', task.address];
    const [program = '', ...args] = await transportTo(project.home, site, env).argv(command, true);
    const child = spawn(program, args, { env, stdio: 'inherit' });
    // Left behind, it would fight the person's shell for the terminal.
    const end = () => child.kill();
    process.once('exit', end);
    const [code] = await once(child, 'exit').finally(() => process.off('exit', end));
    if (code !== 0)
      throw new KliqueError(`The terminal on ${site.host} has ended with status ${code}.`, 'The run goes on.', 1);
  }

  private refThere() {
    return { ...this.ref, plan: this.record.there.plan };
  }

  private async call<T>(method: string, args: unknown[], schema: z.ZodType<T>): Promise<T> {
    const { project, ref } = this;
    const { value } = await askEngine(project, 'viewFarRun', {
      of: ref.plan,
      method,
      args,
      env: transportEnv(project),
    });
    const parsed = schema.safeParse(value);
    if (parsed.success) return parsed.data;
    throw new KliqueError(`klique on ${this.record.site} gave no usable answer.`, '', 1);
  }
}
