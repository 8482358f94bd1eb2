import { type Bus, request } from '@muster/bus';
import { ACP_PROFILES, type Fault, hasErrorCode, MusterError, operations } from '@muster/contracts';

/** Names every one that the project does not have. */
export async function requireParticipants(
  bus: Bus,
  projectId: string,
  { agents, boss }: { agents: string[]; boss?: string },
): Promise<void> {
  const faultsOf = async (agentId: string | undefined, path: string): Promise<Fault[]> => {
    // The coordinator adds an agent for a ready profile when it is first used.
    if (!agentId || ACP_PROFILES.some((profile) => profile === agentId)) return [];
    try {
      await request(bus, operations.getAgent, { projectId, agentId });
      return [];
    } catch (error) {
      if (hasErrorCode(error, 'not_found')) return [{ path, message: error.message }];
      throw error;
    }
  };
  const checks = [...agents.map((agentId, at) => faultsOf(agentId, `agents[${at}]`)), faultsOf(boss, 'boss')];
  const faults = (await Promise.all(checks)).flat();
  if (faults.length > 0) throw MusterError.fromFaults(faults);
}
