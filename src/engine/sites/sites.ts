import { randomBytes } from 'node:crypto';
import { KliqueError } from '../../errors.ts';
import type { HostSettings } from '../../project/config/hosts/hosts.ts';
import type { Params } from '../../protocol/methods.ts';
import { requireHost, transportOfHost } from '../../sites/hosts.ts';
import { transportOf } from '../../sites/transports.ts';
import type { SiteRecord } from '../../store/far-runs.ts';
import type { Home } from '../../store/home.ts';
import type { StateFile } from '../../store/state-file.ts';
import type { Environment } from '../../system/environment/environment.ts';
import type { Runs } from '../loop/runs.ts';
import { Copies } from './copies.ts';
import { SiteLink } from './link.ts';
import { replaceEarlierRuns } from './rivals.ts';

/** The sites that this KLIQUE_HOME has made on other hosts, and the way to each. */
export class Sites {
  readonly copies: Copies;
  /** The environment of each far run's `klique run`, for the variables that wait for the person's yes. */
  readonly environments = new Map<string, Environment>();
  private readonly links = new Map<string, SiteLink>();
  readonly home: Home;
  readonly stored: StateFile;

  constructor(readonly runs: Runs) {
    [this.home, this.stored] = [runs.home, runs.stored];
    const onStart = (plan: string) => replaceEarlierRuns(this, plan);
    this.copies = new Copies(runs.home, runs.stored, () => runs.emit('changed'), onStart);
    runs.on('started', onStart);
  }

  get isIdle(): boolean {
    return [...this.links.values()].every((link) => !link.isFollowing);
  }

  /** ssh and its like get the environment of the last client that had one. */
  link(name: string, env: Environment | null): SiteLink {
    const site = this.copies.records.sites[name];
    if (!site) throw new KliqueError(`klique no longer has a site named ${name}.`, '', 1);
    const link = this.links.get(name) ?? new SiteLink(name, site, this.copies);
    this.links.set(name, link);
    if (env) link.env = env;
    return link;
  }

  async reach({ wait_ms: waitMs, env }: Params<'reachSites'>): Promise<void> {
    const links = Object.keys(this.copies.records.sites).map((name) => this.link(name, env));
    if (waitMs !== null) await Promise.all(links.map((link) => link.refresh(waitMs)));
  }

  /** The host's one site, or else a new one. Until a link to it has been started, a new one is only a record. */
  siteFor(host: string, env: Environment): { link: SiteLink; isNew: boolean } {
    const { records } = this.copies;
    const settings = requireHost(this.home, host);
    const isShared = transportOfHost(this.home, host, env).sitePer === 'host';
    const folderBy = (first: HostSettings) => transportOf(first, { host, id: host, first, env }).folder;
    const serves = (site: SiteRecord) =>
      site.host === host && site.settings.kind === settings.kind && folderBy(site.settings) === folderBy(settings);
    const [known] = Object.entries(records.sites).find(([, site]) => serves(site)) ?? [];
    if (known && isShared) return { link: this.link(known, env), isNew: false };
    let name = isShared ? host : '';
    while (name === '' || Object.hasOwn(records.sites, name)) name = `${host}-${++records.last_site}`;
    const id = `klique-${name}`.slice(0, 31).replace(/-*$/, `-${randomBytes(4).toString('hex')}`);
    records.sites[name] = { id, host, settings, heard_at: new Date().toISOString() };
    this.copies.save();
    return { link: this.link(name, env), isNew: true };
  }

  /** Takes a site away from its host, with all that it holds. Returns why it stays, if it does. */
  async remove(link: SiteLink): Promise<string | null> {
    if (link.transport.sitePer === 'host') {
      const { stays } = await (await link.start()).request('remove', {});
      if (stays) return stays;
    }
    link.close();
    await link.transport.remove();
    this.forget(link.name);
    return null;
  }

  /** A site of its own is not kept for a run that was refused or declined, nor is one that was never reached. */
  async removeIfUnused(link: SiteLink, isNew: boolean): Promise<void> {
    if (link.isInUse || this.copies.plansOn(link.name).length > 0) return;
    // Whatever keeps it from going now, klique clean lists it.
    if (link.transport.sitePer !== 'host') await this.remove(link).catch(() => null);
    else if (isNew && !link.hasConnected) this.forget(link.name);
  }

  forget(name: string): void {
    this.links.get(name)?.close();
    this.links.delete(name);
    delete this.copies.records.sites[name];
    this.copies.save();
  }
}
