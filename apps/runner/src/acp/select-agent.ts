import {
  chooseAgent,
  type DetectedAgent,
  detectAgent,
  detectAgents,
  findAdapter,
  type Machine,
} from '@muster/coding-agents';
import { ACP_PROFILES, type AcpProfileName, type Failure } from '@muster/contracts';

export type ReadyAgent = DetectedAgent & { adapter: string };

/** Offers every profile whose adapter is there, since a login that cannot be seen may work all the same. */
export async function acpCapabilities(machine: Machine): Promise<string[]> {
  const adapters = await Promise.all(ACP_PROFILES.map((profile) => findAdapter(profile, machine)));
  const offered = ACP_PROFILES.filter((_, index) => adapters[index]).map((profile) => `acp:${profile}`);
  return offered.length > 0 ? ['acp', ...offered] : [];
}

/** A profile that is named is tried with or without a login that can be seen. */
export async function selectAgent(
  named: AcpProfileName | undefined,
  machine: Machine,
): Promise<ReadyAgent | Failure> {
  const detected = named ? [await detectAgent(named, machine)] : await detectAgents(machine);
  const agent = named ? detected[0] : chooseAgent(detected);
  if (!agent) {
    const hints = detected.map(({ title, loginHint }) => `${title}: ${loginHint}`).join(' ');
    return { reason: 'not_logged_in', message: `No coding agent is logged in on this runner. ${hints}` };
  }
  const { adapter, title, installCommand } = agent;
  if (adapter) return { ...agent, adapter };
  return {
    reason: 'agent_unavailable',
    message: `This runner has no ACP adapter for ${title}. Install it there with: ${installCommand}`,
  };
}
