import type { Method, Params } from '../../protocol/methods.ts';
import type { Runs } from '../loop/runs.ts';

type QueuesOf<M extends Method> = (params: Params<M>) => string[];

/** Requests about one plan or repository take turns, so two clients that start one plan make one run. */
export class RequestQueues {
  /** The last request in each line, by the path of its plan or its repository. */
  private readonly queues = new Map<string, Promise<unknown>>();
  /** A method that is not here waits for nothing. `fix` asks the forge, and each instance has a queue of its own. */
  private readonly queuesOf: { [M in Method]?: QueuesOf<M> };

  constructor(runs: Runs) {
    const ofPlan = ({ plan }: { plan: string }) => [plan];
    // What brings a finished run back must not overlap a `clean` of its repository.
    const ofRun = ({ plan }: { plan: string }) => (runs.unfinished[plan] ? [plan] : [plan, runs.run(plan)?.repo ?? '']);
    this.queuesOf = {
      shutdown: () => [...this.queues.keys()],
      run: ({ plan, repo }) => [plan, repo],
      review: ({ repo }) => [repo],
      relocate: ({ repo }) => [repo],
      clean: ({ item }) => [item.repo ?? ''],
      draft: ({ id }) => [id],
      stopPlanner: ({ id }) => [id],
      sync: ofRun,
      watch: ofRun,
      move: ofRun,
      removeNote: ofRun,
      addNote: ofPlan,
      restoreEnvironment: ofPlan,
      answer: ofPlan,
      visit: ofPlan,
      pause: ofPlan,
      stop: ofPlan,
    };
  }

  take<M extends Method, T>(method: M, params: Params<M>, handle: () => Promise<T>): Promise<T> {
    const queuesOf: QueuesOf<M> | undefined = this.queuesOf[method];
    const names = queuesOf?.(params) ?? [];
    const reply = Promise.all(names.map((name) => this.queues.get(name))).then(handle);
    for (const name of names) this.queues.set(name, Promise.allSettled([reply]));
    return reply;
  }
}
