import { Bus, request } from '@muster/bus';
import { coderSettingsFrom, openCoder } from '@muster/coder';
import { hasErrorCode, operations } from '@muster/contracts';
import { Log, Loops, SETTINGS } from '@muster/platform';
import { Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { coderVariables, type GatewaySettings } from '../settings';
import { type SessionLookup, sweep } from './sweep';

const SWEEP_INTERVAL_MS = 300_000;

@Injectable()
export class CoderSweeper implements OnApplicationBootstrap {
  private readonly stack: SessionLookup = {
    latestRun: async (sessionId) =>
      (await request(this.bus, operations.searchRuns, { sessionId, limit: 1 })).items[0],
    agentOf: async ({ projectId, agentId }) => {
      try {
        return agentId ? await request(this.bus, operations.getAgent, { projectId, agentId }) : undefined;
      } catch (error) {
        if (hasErrorCode(error, 'not_found')) return undefined;
        throw error;
      }
    },
  };

  constructor(
    private readonly bus: Bus,
    private readonly loops: Loops,
    private readonly log: Log,
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
  ) {}

  onApplicationBootstrap(): void {
    const coderSettings = coderSettingsFrom(coderVariables(this.settings));
    if (!coderSettings) return;
    const coder = openCoder(coderSettings);
    this.loops.every(SWEEP_INTERVAL_MS, 'remove the Coder tasks of ended runs', async () => {
      const removed = await sweep(coder, this.stack, Date.now());
      if (removed > 0) this.log.info({ removed }, 'Removed the Coder tasks of ended runs');
    });
  }
}
