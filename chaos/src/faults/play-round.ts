import { setTimeout as sleep } from 'node:timers/promises';
import type { History } from '../check/evidence';
import { LEASE_SECONDS } from '../rig/layout';
import type { Rig } from '../rig/rig';
import type { Prober } from '../work/prober';
import type { Workload } from '../work/workload';
import { type Fault, nameOf, type Round } from './fault';
import { inflict } from './inflict';

export interface Stage {
  rig: Rig;
  history: History;
  workload: Workload;
  prober: Prober;
}

async function play({ rig, history, prober }: Stage, fault: Fault, awaitsAnswer: boolean): Promise<void> {
  await sleep(fault.afterMs);
  const record: History['faults'][number] = { ...fault, from: Date.now() };
  history.faults.push(record);
  const end = await inflict(rig, fault);
  const isGatewayUp = !['gateway', 'stack'].includes(fault.target);
  await Promise.all([sleep(fault.forMs), awaitsAnswer && isGatewayUp && prober.askAll(nameOf(fault))]);
  await end();
  record.to = Date.now();
}

/** Plays a round, and waits for the stack to work again. Gives false if it never does. */
export async function playRound(stage: Stage, round: Round, awaitsAnswer = false): Promise<boolean> {
  const releaseWitness = round[0]?.kind === 'sleep' ? await stage.workload.startWitness() : undefined;
  await Promise.all(round.map((fault) => play(stage, fault, awaitsAnswer)));
  // The witness must still be at work when its lease would be taken from it.
  const witnessEnd = releaseWitness && sleep((LEASE_SECONDS + 1) * 1000).then(releaseWitness);
  const ms = await stage.prober.timeUntilWorking();
  stage.history.recoveries.push({ after: round.map(nameOf).join(', '), ms });
  await witnessEnd;
  return ms !== null;
}
