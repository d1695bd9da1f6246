import { stampOf } from '../../system/files.ts';
import { globalConfigs, readConfig, type Setting } from '../../system/git/config/shared-settings.ts';
import type { Git } from '../../system/git/git.ts';
import { type Refs, readRefs } from '../../system/git/refs/shared-refs.ts';
import { stampOfRefs } from '../../system/git/refs/shared-stamp.ts';
import { both } from '../../system/wait.ts';

interface Stamped<T> {
  stamp: string;
  value: T;
}

/**
 * Reads a repository's config and refs. While nobody has been at work, their files' stamps say whether git has to be
 * asked again. A change that no stamp shows is then seen after the next agent, and doubted like one of its own.
 */
export class SharedReader {
  private config: Stamped<Setting[]> | null = null;
  private refs: Stamped<Refs> | null = null;

  async read(git: Git, common: string, isIdle: boolean): Promise<{ config: Setting[]; refs: Refs }> {
    const renewed = async <T>(last: Stamped<T> | null, stamp: string, ask: (git: Git) => Promise<T>) =>
      isIdle && last?.stamp === stamp ? last : { stamp, value: await ask(git) };
    const files = new Set([...globalConfigs(git), ...(this.config?.value ?? []).map(({ place }) => place)]);
    [this.config, this.refs] = await both(
      renewed(this.config, [...files].map((file) => file + stampOf(file)).join(), readConfig),
      renewed(this.refs, stampOfRefs(common), readRefs),
    );
    return { config: this.config.value, refs: this.refs.value };
  }
}
