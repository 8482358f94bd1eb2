import type { AgentActivity, AgentInfo, Heartbeat } from '@muster/contracts';

function heartbeatStatus({ awaitsApproval, isReachable, run }: AgentActivity): Heartbeat['status'] {
  if (awaitsApproval) return 'waiting-for-boss';
  if (run?.status === 'running' || run?.status === 'claimed') return 'working';
  if (!isReachable) return 'offline';
  return run?.status === 'waiting' || run?.status === 'pending' ? 'blocked' : 'idle';
}

export function toHeartbeat(activity: AgentActivity): Heartbeat {
  return {
    agentId: activity.agentId,
    status: heartbeatStatus(activity),
    lastActiveAt: activity.lastActiveAt,
  };
}

export function toAgentInfo(activity: AgentActivity): AgentInfo {
  const { agentId, run, awaitsApproval, lastActiveAt: updatedAt } = activity;
  const busy = { agentId, task: run?.title, updatedAt };
  if (awaitsApproval || run?.status === 'waiting' || run?.status === 'pending')
    return { ...busy, status: 'blocked' };
  if (run?.status === 'running' || run?.status === 'claimed') return { ...busy, status: 'working' };
  return run?.status === 'completed' ? { ...busy, status: 'done' } : { agentId, status: 'idle', updatedAt };
}
