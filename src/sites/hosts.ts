import { join } from 'node:path';
import { KliqueError, unlessRefused } from '../errors.ts';
import { readConfigFile } from '../project/config/file.ts';
import type { HostSettings } from '../project/config/hosts/hosts.ts';
import type { ConfigFile } from '../project/config/schema.ts';
import type { SiteRecord } from '../store/far-runs.ts';
import type { Home } from '../store/home.ts';
import type { Environment } from '../system/environment/environment.ts';
import { oneLine } from '../text/printable.ts';
import { clip } from '../text/words.ts';
import type { Transport } from './transport.ts';
import { transportOf } from './transports.ts';

export function readOwnConfig(home: Home): ConfigFile {
  return readConfigFile(home.path('config.json'), []);
}

export function findHost(home: Home, name: string): HostSettings | undefined {
  return new Map(Object.entries(readOwnConfig(home).hosts ?? {})).get(name);
}

export function requireHost(home: Home, name: string): HostSettings {
  const settings = findHost(home, name);
  if (settings) return settings;
  const names = Object.keys(readOwnConfig(home).hosts ?? {});
  throw new KliqueError(
    `${join(home.folder, 'config.json')} has no host "${clip(oneLine(name), 40)}".`,
    names.length > 0
      ? `Its hosts are: ${names.join(', ')}.`
      : 'Add one there, as in "hosts": { "spare": { "kind": "ssh", "destination": "me@spare" } }. A repository\'s config cannot.',
  );
}

/** Today's settings, unless the config no longer has such a host, or cannot be read. */
export function settingsOfSite(home: Home, { host, settings }: SiteRecord): HostSettings {
  const now = unlessRefused(() => findHost(home, host));
  return now?.kind === settings.kind ? now : settings;
}

export function transportTo(home: Home, site: SiteRecord, env: Environment): Transport {
  return transportOf(settingsOfSite(home, site), { host: site.host, id: site.id, first: site.settings, env });
}

/** For what a host's transport says of any site, before there is one. */
export function transportOfHost(home: Home, host: string, env: Environment): Transport {
  const settings = requireHost(home, host);
  return transportOf(settings, { host, id: host, first: settings, env });
}
