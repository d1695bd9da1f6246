import { createReadStream, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import type { JSONRPCServer } from 'json-rpc-2.0';
import { Client } from '../client/client.ts';
import type { RunCommand } from '../client/views/index.ts';
import { KliqueError } from '../errors.ts';
import type { Channel } from '../protocol/channel.ts';
import { SITE_METHODS, type SiteMethod, type SiteParams, type SiteReply } from '../sites/methods.ts';
import { readStream, Streams } from '../sites/streams.ts';
import type { Home } from '../store/home.ts';
import { StateFile } from '../store/state-file.ts';
import { type Environment, runEnvironment } from '../system/environment/environment.ts';
import { writeIfChanged } from '../system/files.ts';
import { Git } from '../system/git/git.ts';
import { largeFilePath, largeFilesFolder } from '../system/git/large-files.ts';
import { streamPack } from '../system/git/packs.ts';
import { openCheckout, putFiles, putPlan, updateCheckout } from './checkout.ts';
import { forgetRun, removeSite, removeWorktrees } from './clean.ts';
import { otherWorkOf, readNews } from './news.ts';

type Returned<M extends SiteMethod> = SiteReply<M> extends Record<string, never> ? unknown : SiteReply<M>;

/** Says what carries out each of a site's methods. */
export function addMethods(server: JSONRPCServer<Duplex>, channel: Channel, home: Home, launcher: string): void {
  const env = runEnvironment();
  const streams = new Streams();
  const clients = new Map<string, Client>();
  const clientWith = (folder: string, variables: Environment | null) =>
    new Client({ home: home.folder, folder, env: variables && { ...env, ...variables } });
  const clientAt = (repo: string) => {
    const client = clients.get(repo) ?? clientWith(repo, {});
    clients.set(repo, client);
    return client;
  };
  const add = <M extends SiteMethod>(method: M, handle: (params: SiteParams<M>) => Promise<Returned<M>>) =>
    server.addMethod(
      method,
      async (raw) => (await handle(SITE_METHODS[method].params.parse(raw) as SiteParams<M>)) ?? {},
    );
  let watching: Promise<() => void> | undefined;
  let hasEngine = false;

  add('ping', async () => {});
  add('read', ({ stream }) => streams.read(stream));
  add('openCheckout', (params) => openCheckout(home, env, params));
  add('updateCheckout', (params) => {
    const read = async () => SITE_METHODS.read.result.parse(await channel.request('read', { stream: params.pack }));
    return updateCheckout(home, new Git(params.repo, env), readStream(read), params);
  });
  add('putFiles', async ({ repo, files }) => putFiles(repo, files));
  add('putPlan', async (params) => ({ plan: putPlan(home, params), launcher }));
  add('putConfig', async ({ json }) => writeIfChanged(home.path('config.json'), json));
  add('steer', async ({ repo, from, command, variables }) => {
    if (!existsSync(repo)) throw new KliqueError(`Its copy of the repository is gone: ${repo}`, '', 1);
    mkdirSync(join(repo, from), { recursive: true });
    // The engine parses the rest of the command.
    return { after: await clientWith(join(repo, from), variables).send(command as RunCommand) };
  });
  add('news', async (params) => {
    watching ??= clientAt(home.folder).watchHome((engine) => {
      hasEngine = engine === 'up';
      channel.notify('changed', {});
    });
    // With no engine, as after a restart of this machine, the state still says that the run is at work.
    if (!hasEngine && new StateFile(home).state.plans[params.plan]?.mode === 'running')
      await clientAt(home.folder).requireRightToSteer();
    return { news: await readNews(home, new Git(params.repo, env), params) };
  });
  add('pack', async ({ repo, wanted, known }) => ({
    stream: streams.offer(streamPack(new Git(repo, env), wanted, known)),
  }));
  add('largeFile', async ({ repo, id }) => {
    const path = largeFilePath(await largeFilesFolder(new Git(repo, env)), id);
    return { stream: existsSync(path) ? streams.offer(createReadStream(path)[Symbol.asyncIterator]()) : null };
  });
  add('view', async ({ repo, method, args }) => {
    const client = clientAt(repo);
    if (method !== 'patch') return { value: await Reflect.apply(client[method], client, args) };
    return { value: streams.offer(await Reflect.apply(client.patch, client, args)) };
  });
  add('doctor', async ({ repo, variables }) => ({
    findings: await clientWith(repo ?? home.folder, variables).doctor(),
  }));
  add('clean', async ({ repo, id }) => ({
    stays: await removeWorktrees(clientAt(repo), repo, id),
    ...(await otherWorkOf(new Git(repo, env), id)),
  }));
  add('forget', ({ repo, id }) => forgetRun(home, new Git(repo, env), id));
  add('remove', async () => {
    const stored = new StateFile(home);
    const [kept] = stored.list().flatMap(({ plan }) => stored.run(plan) ?? []);
    if (kept) return { stays: `it has a run of ${kept.name}, in ${kept.repo}` };
    (await watching)?.();
    await clientAt(home.folder).stopEngine();
    removeSite(home);
    return { stays: null };
  });
}
