import type { GatewaySettings } from '../../lib/config/settings/gateway.ts';
import type { Service } from '../../lib/core/service.ts';
import type { RemoteServers } from '../../lib/gateway/request/call.ts';
import { type RemoteParts, remoteServers } from '../../lib/gateway/upstream/remote/servers.ts';
import type { Issuer } from '../../lib/identity/issuer.ts';
import { groupsAllowed } from '../../lib/identity/policy.ts';
import { channelsFor } from './channels.ts';

interface Parts extends Omit<RemoteParts, 'channelFor'> {
  services: readonly Service[];
  settings: GatewaySettings;
  issuer: Issuer;
}

export function remoteFor({ services, settings, issuer, ...parts }: Parts): RemoteServers {
  const channelFor = channelsFor(settings, issuer, (principal) => ({ groups: groupsAllowed(principal, services) }));
  return remoteServers({ ...parts, channelFor });
}
