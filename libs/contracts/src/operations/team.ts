import { z } from 'zod';
import { pageOf, pageQuery, slugSchema } from '../models/common';
import { projectSchema } from '../models/project';
import { agentActivitySchema, agentInfoSchema, fleetHoldSchema, heartbeatSchema } from '../models/team';
import { declareOperations } from './operation';

const agentsOfProject = z.strictObject({ projectId: slugSchema, ...pageQuery });
const fleetAction = {
  service: 'coordinator',
  method: 'POST',
  role: 'operator',
  input: z.strictObject({}),
  output: fleetHoldSchema,
} as const;

export const teamOperations = declareOperations({
  listHeartbeats: {
    summary: "Give the status of each of a project's agents.",
    service: 'gateway',
    method: 'GET',
    path: '/api/projects/:projectId/heartbeats',
    role: 'viewer',
    input: agentsOfProject,
    output: pageOf(heartbeatSchema),
  },
  listAgentInfo: {
    summary: 'List the agents to which a task can be assigned, with what each is doing.',
    service: 'gateway',
    method: 'GET',
    path: '/api/projects/:projectId/agent-info',
    role: 'viewer',
    input: agentsOfProject,
    output: pageOf(agentInfoSchema),
  },
  pauseFleet: {
    ...fleetAction,
    summary: 'Freeze every run where it stands, and start none.',
    path: '/api/fleet/pause',
  },
  resumeFleet: { ...fleetAction, summary: 'Let a paused fleet go on.', path: '/api/fleet/resume' },
  getFleetHold: {
    ...fleetAction,
    summary: 'Say whether the fleet is paused.',
    method: 'GET',
    path: '/api/fleet/pause',
    role: 'viewer',
    narrowedBy: 'nothing',
  },
});

export const internalTeamOperations = declareOperations({
  readProject: {
    summary: 'Read a project, without its agents.',
    service: 'coordinator',
    input: z.object({ projectId: slugSchema }),
    output: projectSchema,
  },
  listAgentActivity: {
    summary: "Say what a project's agents are doing.",
    service: 'coordinator',
    input: agentsOfProject,
    output: pageOf(agentActivitySchema),
  },
});
