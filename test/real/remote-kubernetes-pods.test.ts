import { expect, test } from 'vitest';
import { hostSchema } from '../../src/project/config/hosts/hosts.ts';
import { transportOf } from '../../src/sites/transports.ts';
import { exec } from '../../src/system/exec.ts';
import { testBox } from '../support/box.ts';
import { useCluster } from './support/cluster/namespace.ts';

const namespaceFor = useCluster();

async function setUp() {
  const box = testBox();
  const namespace = await namespaceFor(box);
  const siteOf = (settings = {}, id = 'one') => {
    const first = hostSchema.parse(namespace.host(settings));
    const site = transportOf(first, { host: 'farm', id: `klique-${id}`, first, env: box.env });
    const shell = async (script) => {
      const [program, ...args] = await site.argv(['sh', '-c', script], false);
      const { stdout, stderr } = await exec(program, args, { env: box.env });
      return (stdout + stderr).trim();
    };
    return { ...site, shell };
  };
  return { box, namespace, siteOf };
}

test('the cluster has no way out, and its namespaces refuse a pod that is not restricted', async () => {
  const { namespace } = await setUp();
  expect(await namespace.cluster.onNode('ip route show default; ip -6 route show default')).toBe('');
  await expect(namespace.kubectl('run plain --image x')).rejects.toThrow('violates PodSecurity "restricted');
});

test("the pod is admitted as restricted, and has the Secret's variables, no privileges and no token", async () => {
  const { box, namespace, siteOf } = await setUp();
  box.env.AT_HOME = 'stays';
  await namespace.kubectl('create secret generic logins --from-literal FAR_KEY=far');
  const site = siteOf({ secret: 'logins' });
  await site.start();
  expect(await site.shell('echo $(id -u) $FAR_KEY $AT_HOME; touch ~/file; ls ~')).toBe('1000 far\nfile');
  expect(await site.shell("grep -E '^(CapBnd|NoNewPrivs|Seccomp):' /proc/1/status")).toBe(
    'CapBnd:\t0000000000000000\nNoNewPrivs:\t1\nSeccomp:\t2',
  );
  expect(await site.shell('ls /var/run/secrets /run/secrets')).toMatch(/No such file.*\n.*No such file/);
});

test('a pod with nothing to do ends, but not under a command, and the next one has its files', async () => {
  const { namespace, siteOf } = await setUp();
  const site = siteOf({ linger_seconds: 2 });
  await Promise.all([site.start(), site.start()]);
  // It outlasts the half minute for which a pod awaits a command.
  expect(await site.shell('sleep 45; umask 077; echo kept > ~/file; echo done')).toBe('done');
  await namespace.until('the Job to complete', () => namespace.completedJobs());
  expect(await site.shell('cat ~/file; stat -c %a ~/file')).toBe('kept\n600');
  expect(await namespace.get('jobs')).toHaveLength(1);
});

test('a Job that someone deleted comes back only when the person steers', async () => {
  const { namespace, siteOf } = await setUp();
  const site = siteOf();
  await site.start();
  await site.shell('echo kept > ~/file');
  await namespace.kubectl('delete job klique-one --cascade=foreground');
  await expect(site.shell('true')).rejects.toThrow(/The Job klique-one is gone\.\n.*klique run starts another/);
  await site.start();
  expect(await site.shell('cat ~/file')).toBe('kept');
});

test.each([
  [
    'an image that cannot be pulled',
    { image: 'localhost:1/absent:1' },
    /cannot pull localhost:1\/absent:1: .*\nCheck "image"/,
  ],
  ['a name that is no image', { image: 'Not//One' }, /cannot pull Not\/\/One: .*\nCheck "image"/],
  ['a missing Secret', { secret: 'absent' }, /no Secret named absent\.\n.*create secret generic absent/],
  [
    'no node with room',
    { resources: { requests: { cpu: 9999 } }, start_timeout_seconds: 5 },
    /No node takes the pod: .*Insufficient cpu.*\nAsk for less.*\nklique waited for 5 seconds/,
  ],
  [
    'a request above its limit',
    { resources: { requests: { cpu: 2 }, limits: { cpu: 1 } } },
    /is invalid: .*less than or equal to cpu limit.*\nChange the host's settings/,
  ],
  [
    'a missing storage class',
    { storage_class: 'absent' },
    /no volume: storageclass\S+ "absent" not found\nSet "storage_class"/,
  ],
  [
    'no volume of that size',
    { storage: '9Ti', start_timeout_seconds: 5 },
    /no volume: .*(?:persistent volumes to bind|to be scheduled).*\nSet "storage_class"/,
  ],
  ['no rights', { context: 'stranger' }, /User "stranger" cannot list .*\nAsk for the Role/],
  ['a missing context', { context: 'absent' }, /absent.*\nSet "context"/],
  ['a missing namespace', { context: 'admin', namespace: 'absent' }, /"absent" not found\nSet "namespace"/],
])('%s is told with its cure', async (_, settings, message) => {
  const { siteOf } = await setUp();
  await expect(siteOf(settings).start()).rejects.toThrow(message);
});

test('a pod that a quota refuses is told, and starts once the settings are corrected', async () => {
  const { namespace, siteOf } = await setUp();
  await namespace.kubectl('create quota small --hard requests.cpu=100m');
  await namespace.until('the quota to count', async () => (await namespace.get('quota'))[0].status.used);
  await expect(siteOf({ resources: { requests: { cpu: 1 } } }).start()).rejects.toThrow(
    /refuses the pod: .*exceeded quota: small.*\nSet "resources"/,
  );
  await siteOf().start();
  expect(await namespace.runningPods()).toHaveLength(1);
});

test('a volume that the pod cannot write to is told', async () => {
  const { namespace, siteOf } = await setUp();
  const spec = { storageClassName: 'foreign', capacity: { storage: '10Gi' }, accessModes: ['ReadWriteOnce'] };
  const metadata = { name: 'foreign' };
  const hostPath = { path: '/var/lib/foreign', type: 'DirectoryOrCreate' };
  await namespace.apply(
    JSON.stringify({ apiVersion: 'v1', kind: 'PersistentVolume', metadata, spec: { ...spec, hostPath } }),
  );
  await expect(siteOf({ storage_class: 'foreign' }).start()).rejects.toThrow(
    /cannot start: mkdir: .*Permission denied\n.*write to the volume/,
  );
});

test('a cluster that cannot be reached is told in one line', async () => {
  const { namespace, siteOf } = await setUp();
  namespace.line.cut();
  await expect(siteOf().start()).rejects.toThrow(
    /^The connection to the server .* was refused.*\nThis has to work with no prompt: kubectl --context=person/,
  );
});

test("the manual's Role passes the examination, and a stranger hears what is missing", async () => {
  const { siteOf } = await setUp();
  expect((await siteOf().examine()).map(({ subject, level }) => `${subject} ${level}`)).toEqual([
    'cluster ok',
    'rights ok',
  ]);
  expect((await siteOf({ context: 'stranger' }).examine())[1]).toMatchObject({
    level: 'problem',
    text: expect.stringMatching(/you may not: create jobs.batch, .*create pods\/exec/),
  });
});

test("removing a site takes its own Job, pod and claim, and not another's of the same name", async () => {
  const { namespace, siteOf } = await setUp();
  await Promise.all([siteOf().start(), siteOf({}, 'two').start()]);
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  await namespace.apply(
    JSON.stringify({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'klique-three' }, spec }),
  );
  for (const id of ['one', 'one', 'three']) await siteOf({}, id).remove();
  await namespace.until('the claim to go', async () => (await namespace.get('persistentvolumeclaims')).length < 3);
  expect(await namespace.names('jobs,pods,persistentvolumeclaims')).toEqual([
    'Job klique-two',
    expect.stringMatching(/^Pod klique-two-/),
    'PersistentVolumeClaim klique-three',
    'PersistentVolumeClaim klique-two',
  ]);
});
