import type { Failure } from '../errors.ts';
import type { HostSettings } from '../project/config/hosts/hosts.ts';
import type { Finding } from '../project/doctor/finding.ts';
import type { Environment } from '../system/environment/environment.ts';

/** A site is one KLIQUE_HOME on a host, with an engine of its own. */
export interface SiteIdentity {
  /** The host's name in the config. */
  host: string;
  /** Up to 40 small letters, digits and dashes. No other site has it, whoever made that one. */
  id: string;
  /** The host's settings when the site was made, for those that say where it is. */
  first: HostSettings;
  /** The person's environment, for the transport's own program. None of it is to be passed on. */
  env: Environment;
}

/** How a command that was to reach a site has ended. */
export interface Ending {
  code: number | null;
  stderr: string;
}

/** What is in the way to a site. One that is lasting is not worth waiting for, and is tried again only when asked. */
export interface Obstacle extends Failure {
  isLasting?: boolean;
}

/** The way to one site. Nothing in it may prompt, unless it is given a terminal. */
export interface Transport {
  /** One site serves all of a host's runs, or each run gets its own, or each independent PR section does. */
  readonly sitePer: 'host' | 'run' | 'section';
  /** For the start question, such as "me@spare, over ssh". */
  readonly place: string;
  /** Where the site keeps all that it has. A relative path starts at the home folder there. */
  readonly folder: string;
  /**
   * Makes the site, or wakes it, and resolves once commands can run there. It comes before each request that steers.
   * `tell` hears what it waits for.
   */
  start(tell?: (text: string) => void): Promise<void>;
  /** The command line to start here, which runs `command` there with this one's standard streams. */
  argv(command: readonly string[], hasTerminal: boolean): Promise<string[]>;
  /** Why such a command line did not get through. */
  explain(ending: Ending): Promise<Obstacle>;
  /** What `doctor --on` can tell from here. */
  examine(): Promise<Finding[]>;
  /** Takes away what `start` made. It is safe to do twice. */
  remove(): Promise<void>;
}
