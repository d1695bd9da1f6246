import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { until } from '../../../support/until.ts';
import { bootCluster, KUBECTL } from './cluster.ts';
import { IMAGE } from './install.ts';

const [, ROLE] = /```yaml\n(apiVersion: rbac[^`]*)```/.exec(readFileSync('docs/remote.md', 'utf8'));

/** Boots a cluster for this file. The function that it returns gives a box a namespace there, and a kubectl. */
export function useCluster() {
  let cluster = null;
  let count = 0;
  beforeAll(async () => {
    cluster = await bootCluster();
  }, 300_000);
  afterAll(() => cluster?.stop());
  return async (box) => {
    const namespace = new Namespace(cluster, `team-${++count}`, await cluster.openLine());
    await namespace.create();
    onTestFinished(async () => {
      namespace.line.cut();
      await namespace.kubectl('delete jobs,pods --all --wait=false');
    });
    box.write('../home/.kube/config', await cluster.kubeconfig(namespace.line));
    box.write('../bin/kubectl', `#!/bin/sh\nexec '${KUBECTL}' "$@"\n`);
    return namespace;
  };
}

/** It admits only `restricted` pods, and the person has no more rights in it than the manual's Role gives. */
class Namespace {
  constructor(cluster, name, line) {
    Object.assign(this, { cluster, name, line });
  }

  async create() {
    await this.kubectl(`create namespace ${this.name}`);
    await this.kubectl(`label namespace ${this.name} pod-security.kubernetes.io/enforce=restricted`);
    await this.apply(ROLE);
    await this.kubectl('create rolebinding klique --role klique --user person');
    await this.cluster.onNode(`await kubectl --namespace ${this.name} get serviceaccount default`);
  }

  /** A host's settings. The requests are small, so that several pods fit on any machine. */
  host(settings = {}) {
    const resources = { requests: { cpu: '50m', memory: '64Mi' } };
    return { kind: 'kubernetes', context: 'person', namespace: this.name, image: IMAGE, resources, ...settings };
  }

  /** As the administrator, and not over the line. */
  kubectl(words) {
    return this.cluster.onNode(`kubectl --namespace ${this.name} ${words}`);
  }

  apply(manifest) {
    return this.kubectl(`apply --validate=false --filename - <<'END'\n${manifest}\nEND`);
  }

  async get(kinds) {
    return JSON.parse(await this.kubectl(`get ${kinds} --output json`)).items;
  }

  async names(kinds) {
    return (await this.get(kinds)).map(({ kind, metadata }) => `${kind} ${metadata.name}`);
  }

  async runningPods() {
    const pods = await this.get('pods');
    return pods.flatMap(({ metadata, status }) =>
      status.phase === 'Running' && !metadata.deletionTimestamp ? metadata.name : [],
    );
  }

  async completedJobs() {
    return (await this.get('jobs')).filter(({ status }) => status.completionTime).length;
  }

  /** Runs shell lines on the node, in the folder of each claim's volume. No pod has to be running. */
  async onVolumes(script) {
    const outputs = [];
    for (const { spec } of await this.get('persistentvolumeclaims')) {
      const folder = `/var/lib/volumes/${spec.volumeName?.replace('volume-', '')}`;
      if (spec.volumeName) outputs.push(await this.cluster.onNode(`(cd ${folder} && ${script})`));
    }
    return outputs;
  }

  until(what, condition) {
    return until(what, condition, () => this.kubectl('get jobs,pods,persistentvolumeclaims,events'), 120_000);
  }
}
