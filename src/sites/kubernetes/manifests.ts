import { createHash } from 'node:crypto';
import type { KubernetesHost } from '../../project/config/hosts/kubernetes.ts';

export const CONTAINER = 'klique';
export const VOLUME = '/klique';
/** To touch this file tells the pod that a command is about to come. */
export const WANTED = '/tmp/klique-wanted';
/** The annotation that tells whether a Job was made from today's settings. */
export const SPEC_HASH = 'klique/spec-hash';

const USER = 1000;
const MAX_LOST_PODS = 20;
/** A command that is on its way gets this long to arrive, however briefly the pod lingers. */
const ARRIVAL_SECONDS = 30;

/**
 * The pod's process 1. It stays while the engine does, which is for as long as a run works or asks, and while a command
 * from outside runs, whose parent is 0. A pod that is told to end has to fail, or its Job would count as complete.
 */
const POD_SCRIPT = `trap 'exit 143' TERM
mkdir -p "$HOME" || exit
[ ! -e ${VOLUME}/klique ] || ${VOLUME}/klique serve --resume
idle=-${ARRIVAL_SECONDS}
while [ $idle -lt "$1" ]; do
  sleep 1 & wait $!
  idle=$((idle + 1))
  if rm ${WANTED}; then idle=-${ARRIVAL_SECONDS}
  elif [ $idle -gt 0 ] && { grep -q 'klique-superviso[r]' /proc/[0-9]*/cmdline ||
    grep -q '^PPid:.0$' /proc/[2-9]*/status /proc/1?*/status; }; then idle=0; fi 2>/dev/null
done`;

/** klique finds and removes objects by these alone, so it never touches another's. */
export function labelsOf(site: string) {
  return { 'app.kubernetes.io/managed-by': 'klique', 'app.kubernetes.io/instance': site };
}

/** No Job owns the claim, so it outlasts them. */
export function claimManifest({ storage = '10Gi', storage_class: storageClassName }: KubernetesHost, site: string) {
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: site, labels: labelsOf(site) },
    spec: { accessModes: ['ReadWriteOnce'], storageClassName, resources: { requests: { storage } } },
  };
}

export function jobManifest(settings: KubernetesHost, site: string) {
  const spec = {
    backoffLimit: MAX_LOST_PODS,
    // Two pods on one volume would be two engines on one run.
    podReplacementPolicy: 'Failed',
    podFailurePolicy: {
      rules: [{ action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] }],
    },
    template: { metadata: { labels: labelsOf(site) }, spec: podSpec(settings, site) },
  };
  const hash = createHash('sha256').update(JSON.stringify(spec)).digest('hex').slice(0, 16);
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: site, labels: labelsOf(site), annotations: { [SPEC_HASH]: hash } },
    spec,
  };
}

function podSpec(settings: KubernetesHost, site: string) {
  const { image, secret, image_pull_secret: pullSecret, linger_seconds: lingerSeconds = 60 } = settings;
  return {
    restartPolicy: 'Never',
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    imagePullSecrets: pullSecret && [{ name: pullSecret }],
    securityContext: {
      runAsNonRoot: true,
      runAsUser: USER,
      runAsGroup: USER,
      fsGroup: USER,
      // Otherwise each new pod would make every file group-writable.
      fsGroupChangePolicy: 'OnRootMismatch',
      seccompProfile: { type: 'RuntimeDefault' },
    },
    volumes: [
      { name: 'work', persistentVolumeClaim: { claimName: site } },
      { name: 'tmp', emptyDir: {} },
    ],
    containers: [
      {
        name: CONTAINER,
        image,
        command: ['/bin/sh', '-c', POD_SCRIPT, 'klique-pod', String(lingerSeconds)],
        env: [
          { name: 'HOME', value: `${VOLUME}/user` },
          { name: 'LANG', value: 'C.UTF-8' },
        ],
        envFrom: secret && [{ secretRef: { name: secret } }],
        resources: settings.resources ?? { requests: { cpu: '1', memory: '2Gi' } },
        volumeMounts: [
          { name: 'work', mountPath: VOLUME },
          { name: 'tmp', mountPath: '/tmp' },
        ],
        securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
        terminationMessagePolicy: 'FallbackToLogsOnError',
      },
    ],
  };
}
