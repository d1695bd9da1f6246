import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { hostSchema } from '../../src/project/config/hosts/hosts.ts';
import { RIGHTS } from '../../src/sites/kubernetes/examine.ts';
import { Kubectl } from '../../src/sites/kubernetes/kubectl.ts';
import { claimManifest, jobManifest, SPEC_HASH } from '../../src/sites/kubernetes/manifests.ts';
import { selectorOf } from '../../src/sites/kubernetes/objects.ts';

const HOST = { kind: 'kubernetes', context: 'work', namespace: 'team', image: 'images.example/klique:1' };
const jobOf = (settings = {}) => jobManifest(hostSchema.parse({ ...HOST, ...settings }), 'a1');

test('the pod has no privileges, no token and nothing of its node', () => {
  const { containers, volumes, ...pod } = jobOf().spec.template.spec;
  expect(pod).toMatchObject({
    automountServiceAccountToken: false,
    securityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: 'RuntimeDefault' } },
  });
  expect(Object.keys(pod).filter((key) => key.startsWith('host'))).toEqual([]);
  expect(containers.map(({ securityContext }) => securityContext)).toEqual([
    { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  ]);
  expect(volumes.map((volume) => Object.keys(volume)[1])).toEqual(['persistentVolumeClaim', 'emptyDir']);
});

test('each setting reaches its manifest', () => {
  const resources = { requests: { cpu: 4 }, limits: { memory: '8Gi' } };
  const pod = jobOf({ secret: 'logins', image_pull_secret: 'registry', resources }).spec.template.spec;
  expect(pod.imagePullSecrets).toEqual([{ name: 'registry' }]);
  expect(pod.containers[0]).toMatchObject({
    image: HOST.image,
    resources,
    envFrom: [{ secretRef: { name: 'logins' } }],
  });
  expect(claimManifest({ ...HOST, storage: '50Gi', storage_class: 'fast' }, 'a1').spec).toMatchObject({
    storageClassName: 'fast',
    resources: { requests: { storage: '50Gi' } },
  });
});

test('the Job, its pod and its claim carry the labels by which they are removed', () => {
  const selector = '--selector=app.kubernetes.io/managed-by=klique,app.kubernetes.io/instance=a1';
  expect(selectorOf('a1')).toBe(selector);
  for (const { metadata } of [jobOf(), jobOf().spec.template, claimManifest(HOST, 'a1')])
    expect(metadata.labels).toEqual({ 'app.kubernetes.io/managed-by': 'klique', 'app.kubernetes.io/instance': 'a1' });
});

test("a Job's hash changes with the settings of its pod, and with no others", () => {
  const hashOf = (settings) => jobOf(settings).metadata.annotations[SPEC_HASH];
  expect(hashOf({ image: 'other' })).not.toBe(hashOf({}));
  expect(hashOf({ start_timeout_seconds: 9 })).toBe(hashOf({}));
});

test.each([
  [{ context: undefined }, 'context'],
  [{ namespace: undefined }, 'namespace'],
  [{ namespace: 'Team A' }, 'namespace'],
  [{ secret: '--all' }, 'secret'],
  [{ image: 'two words' }, 'image'],
  [{ storage: '10GB' }, 'storage'],
  [{ resources: { requests: { memory: 'lots' } } }, 'resources.requests.memory'],
])('the settings %j are refused', (settings, path) => {
  const { error } = hostSchema.safeParse({ ...HOST, ...settings });
  expect(error.issues.map((issue) => issue.path.join('.'))).toEqual([path]);
});

test("a context's name stays one argument, and is quoted in a cure", () => {
  const kubectl = new Kubectl({ context: '--as=x; y', namespace: 'team' }, {});
  expect(kubectl.argv(['get'])).toEqual(['kubectl', '--context=--as=x; y', '--namespace=team', 'get']);
  expect(kubectl.shown('get')).toBe("kubectl '--context=--as=x; y' --namespace=team get");
});

test("the manual's Role gives the rights that doctor asks for, and no more", () => {
  const [, role] = /```yaml\n(apiVersion: rbac[^`]*)```/.exec(readFileSync('docs/remote.md', 'utf8'));
  const given = parse(role).rules.map(({ apiGroups, resources, verbs }) => [
    [...resources, ...apiGroups].filter(Boolean).join('.'),
    verbs,
  ]);
  expect(Object.fromEntries(given)).toEqual(RIGHTS);
});
