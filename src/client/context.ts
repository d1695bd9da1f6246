import { KliqueError } from '../errors.ts';
import type { Home } from '../store/home.ts';
import { basicEnvironment, type Environment } from '../system/environment/environment.ts';

/** Whom a client acts for. */
export interface Context {
  readonly home: Home;
  /** Relative paths start here, and the repository is the one that holds this folder. */
  readonly folder: string;
  /** What agents and checks get. A client without one can read, answer, pause and stop, but starts no work. */
  readonly env: Environment | null;
  /** Hears why a request takes long, such as a cluster that has yet to find a node. */
  readonly onWait?: ((text: string) => void) | undefined;
}

export function requireEnv({ env }: Context): Environment {
  if (env) return env;
  throw new KliqueError('This client has no environment to give to agents and checks.', 'Use klique in a shell.', 1);
}

/** What the client's own git runs in. */
export function toolEnv({ env }: Context): Environment {
  return env ?? basicEnvironment();
}
