import { CAN_PARTITION, IS_ISOLATED } from '../rig/abilities';
import { signal } from '../rig/processes';
import type { Rig } from '../rig/rig';
import type { Fault, FaultKind } from './fault';

/** The kinds of fault that this machine cannot make, and why. */
export const IMPOSSIBLE: Partial<Record<FaultKind, string>> = {
  ...(!CAN_PARTITION && {
    partition: 'Partitions were skipped: they need root, unshare, ip, nsenter and nft.',
  }),
  ...(!IS_ISOLATED && { fill: 'Full disks were skipped: they need root, unshare and ip.' }),
};

/** Begins a fault, and gives the way to end it. */
export async function inflict(rig: Rig, { kind, target }: Fault): Promise<() => void | Promise<void>> {
  // A runner's tasks and watchdog live on without it. PostgreSQL is many processes.
  const scope = { withChildren: target === 'postgres' };
  const restart = (): void => rig.member(target).start();
  switch (kind) {
    case 'kill':
      await rig.member(target).kill(scope);
      return restart;
    case 'stop':
      await rig.member(target).stop();
      return restart;
    case 'wipe':
      await rig.member(target).kill(scope);
      rig.member(target).erase();
      return restart;
    case 'freeze': {
      const frozen = rig.member(target).freeze(scope);
      return () => signal(frozen, 'SIGCONT');
    }
    case 'sleep': {
      const frozen = [...rig.members.values()].flatMap((member) => member.freeze({ withChildren: true }));
      return () => signal(frozen, 'SIGCONT');
    }
    case 'partition':
      await rig.network(target).cutOff(rig.gatewayPort);
      return () => rig.network(target).heal();
    case 'fill':
      await rig.disk(target).fill();
      return () => rig.disk(target).free();
  }
}
