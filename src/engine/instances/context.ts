import type { Home } from '../../store/home.ts';
import type { Instance } from '../../store/instances.ts';
import type { Agent } from '../../supervise/agent.ts';
import type { Worktree } from '../../worktree/worktree.ts';
import type { Monitor } from './monitor.ts';

/** One action on an instance. */
export interface InstanceContext {
  home: Home;
  worktree: Worktree;
  agent: Agent;
  monitor: Monitor;
  /** As it is stored now. */
  readonly instance: Instance;
  update(changes: Partial<Instance>): void;
  /** Takes the instance out of the state. */
  forget(): void;
}
