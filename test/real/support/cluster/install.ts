import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf } from '../../../../src/errors.ts';
import { isLoopbackOnly } from '../network.ts';

export const CLUSTER_PROGRAMS = resolve('.cache', 'real', 'kubernetes-1.34');
export const IMAGE = 'localhost/klique-test:1';

const FROM_CONDA_FORGE = ['kubernetes-server=1.34', 'kubernetes-node=1.34', 'kubernetes-client=1.34', 'etcd'];
const FROM_DEBIAN = ['containerd', 'runc', 'containernetworking-plugins'];
const IN_IMAGE =
  'bash coreutils dash findutils git grep gzip libc-bin libstdc++6 ncurses-base procps sed tar tmux util-linux';

export const isClusterInstalled = () => existsSync(join(CLUSTER_PROGRAMS, 'installed'));

/** Takes a network. Nothing is installed into the system: Debian's packages are only unpacked. */
export function installCluster() {
  if (isClusterInstalled() || isLoopbackOnly()) return;
  console.log(`Installing Kubernetes into ${CLUSTER_PROGRAMS}`);
  rmSync(CLUSTER_PROGRAMS, { recursive: true, force: true });
  try {
    const args = ['create', '--yes', '--quiet', '--prefix', CLUSTER_PROGRAMS, '--override-channels'];
    execFileSync('micromamba', [...args, '-c', 'conda-forge', ...FROM_CONDA_FORGE], { stdio: 'inherit' });
    unpack(join(CLUSTER_PROGRAMS, 'debian'), () => ['download', ...FROM_DEBIAN]);
    buildImage(join(CLUSTER_PROGRAMS, 'image.tar'));
    writeFileSync(join(CLUSTER_PROGRAMS, 'installed'), '');
  } catch (error) {
    console.log(`Could not install Kubernetes: ${messageOf(error)}`);
  }
}

/** An archive as `docker save` writes it, of one layer: Debian's files and this Node. It has no user but root. */
function buildImage(archive) {
  const folder = join(CLUSTER_PROGRAMS, 'image');
  const root = join(folder, 'root');
  // With no record of what is installed, apt fetches all that the packages need.
  unpack(root, (downloads) => [
    ...[
      '-o',
      'Dir::State::status=/dev/null',
      '-o',
      `Dir::Cache=${downloads}`,
      '-o',
      `Dir::Cache::archives=${downloads}`,
    ],
    ...['-o', 'Debug::NoLocking=1', 'install', '--download-only', '--yes', '--no-install-recommends'],
    ...IN_IMAGE.split(' '),
  ]);
  copyFileSync(process.execPath, join(root, 'usr/bin/node'));
  writeFileSync(join(root, 'etc/passwd'), 'root:x:0:0::/root:/bin/sh\n');
  writeFileSync(join(root, 'etc/group'), 'root:x:0:\n');
  execFileSync('tar', ['-cf', 'layer.tar', '--owner=0', '--group=0', '--exclude=./usr/share/doc', '-C', root, '.'], {
    cwd: folder,
  });
  const digest = createHash('sha256').update(readFileSync(join(folder, 'layer.tar')));
  const files = {
    'config.json': {
      architecture: process.arch === 'x64' ? 'amd64' : process.arch,
      os: 'linux',
      // It is also the image that holds each pod's namespaces, which runs this command.
      config: { Env: ['PATH=/usr/local/bin:/usr/bin:/bin'], Cmd: ['sleep', 'infinity'] },
      rootfs: { type: 'layers', diff_ids: [`sha256:${digest.digest('hex')}`] },
    },
    'manifest.json': [{ Config: 'config.json', RepoTags: [IMAGE], Layers: ['layer.tar'] }],
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), JSON.stringify(content));
  execFileSync('tar', ['-cf', archive, 'layer.tar', ...Object.keys(files)], { cwd: folder });
  rmSync(folder, { recursive: true });
}

function unpack(root, aptArguments) {
  const downloads = `${root}-downloads`;
  mkdirSync(join(downloads, 'partial'), { recursive: true });
  execFileSync('apt-get', ['-qq', ...aptArguments(downloads)], { cwd: downloads, stdio: 'inherit' });
  for (const file of readdirSync(downloads).filter((name) => name.endsWith('.deb')))
    execFileSync('dpkg', ['-x', join(downloads, file), root]);
  rmSync(downloads, { recursive: true });
}
