import type { ConsensusMethod } from '@muster/contracts';

export const METHODS: Record<ConsensusMethod, string> = {
  majority: 'A majority',
  unanimous: 'A unanimous vote',
  boss: 'Their boss',
};
