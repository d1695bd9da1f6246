import * as z from 'zod';
import type { Client } from '../../client/client.ts';
import type { DeliveryRef, PaneRef, TaskRef } from '../../client/views/index.ts';
import { KliqueError } from '../../errors.ts';

// A browser names things only by klique's own ids, never by a path.

export const idSchema = z.string().min(1).max(200);
const taskSchema = z.object({ run: idSchema, task: idSchema });

/** A task's change, or a whole delivery's. */
export const changeSchema = z.union([taskSchema, z.object({ run: idSchema, delivery: idSchema })]);
export type ChangePlace = z.infer<typeof changeSchema>;

export const paneSchema = z.union([taskSchema, z.object({ instance: idSchema }), z.object({ planner: idSchema })]);
export type PanePlace = z.infer<typeof paneSchema>;

/** Finds the client and the `Ref` for an id. Unless it is asked to lend, no client gives a run the server's environment. */
export class Clients {
  readonly anywhere: Client;
  private readonly byRepo = new Map<string, Client>();

  constructor(private readonly own: Client) {
    this.anywhere = own.withoutEnvironment();
  }

  at(repo: string): Client {
    const client = this.byRepo.get(repo) ?? this.anywhere.at(repo);
    this.byRepo.set(repo, client);
    return client;
  }

  lending(repo: string): Client {
    return this.own.at(repo);
  }

  async run(id: string) {
    const run = await this.anywhere.runById(id);
    return { ...run, client: this.at(run.repo) };
  }

  async change(place: ChangePlace): Promise<{ client: Client; ref: TaskRef | DeliveryRef }> {
    if ('task' in place) return this.task(place);
    const { client, plan } = await this.run(place.run);
    return { client, ref: { kind: 'delivery', plan, id: place.delivery } };
  }

  async pane(place: PanePlace): Promise<{ client: Client; ref: PaneRef }> {
    if ('task' in place) return this.task(place);
    const { instances, planners } = await this.anywhere.everything();
    const [kind, id, all] =
      'instance' in place
        ? (['instance', place.instance, instances] as const)
        : (['planner', place.planner, planners] as const);
    const repo = all.find((one) => one.id === id)?.repo;
    if (!repo) throw new KliqueError(`That ${kind} is gone.`, '', 1);
    return { client: this.at(repo), ref: { kind, id } };
  }

  private async task({ run, task: key }: z.infer<typeof taskSchema>): Promise<{ client: Client; ref: TaskRef }> {
    const { client, plan } = await this.run(run);
    return { client, ref: { kind: 'task', plan, run, key } };
  }
}
