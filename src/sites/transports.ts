import type { HostSettings } from '../project/config/hosts/hosts.ts';
import { kubernetesTransport } from './kubernetes/kubernetes.ts';
import { sshTransport } from './ssh.ts';
import type { SiteIdentity, Transport } from './transport.ts';

export function transportOf(settings: HostSettings, site: SiteIdentity): Transport {
  switch (settings.kind) {
    case 'ssh':
      return sshTransport(settings, site);
    case 'kubernetes':
      return kubernetesTransport(settings, site);
  }
}
