import { Bus, request } from '@muster/bus';
import {
  type Fleet,
  type FleetAgent,
  type Input,
  internalOperations,
  type LogPage,
  operations,
  type Output,
  type TaskHistory,
} from '@muster/contracts';
import { agentNotFound, type CoderFleet, pageOfFleet, withCoder } from '@muster/fleet';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { requireProject } from '../tokens/rules';
import { SignIn } from '../tokens/sign-in';
import { CoderAccess } from './coder-access';
import { FleetEvents } from './fleet-events';
import { MusterAgents } from './muster-agents';

/** Shows Muster's agents and Coder's tasks as one fleet, as far as the caller's token reaches. */
@Controller()
export class FleetController {
  constructor(
    private readonly bus: Bus,
    private readonly signIn: SignIn,
    private readonly agents: MusterAgents,
    private readonly coder: CoderAccess,
    private readonly events: FleetEvents,
  ) {}

  @Handles(operations.getFleet)
  async getFleet(
    { projectId, source, ...query }: Input<'getFleet'>,
    { actor }: RequestContext,
  ): Promise<Fleet> {
    const caller = await this.signIn.named(actor);
    if (projectId !== undefined) {
      requireProject(caller, projectId);
      await request(this.bus, internalOperations.readProject, { projectId });
    }
    const projects = projectId === undefined ? caller.projects : [projectId];
    const own =
      source === 'coder'
        ? Promise.resolve(pageOfFleet([], 0, query))
        : request(this.bus, internalOperations.readFleet, { ...query, projects });
    const coder = source !== 'muster' && projectId === undefined && this.coder.visibleTo(caller);
    return coder ? withCoder(own, coder, query) : own;
  }

  @Handles(operations.getFleetAgent)
  getAgent(input: Input<'getFleetAgent'>, context: RequestContext): Promise<FleetAgent> {
    return this.about(
      input,
      context,
      async (agent) => agent,
      (coder) => coder.getFleetAgent(input),
    );
  }

  @Handles(operations.getFleetAgentLogs)
  getLogs(input: Input<'getFleetAgentLogs'>, context: RequestContext): Promise<LogPage> {
    return this.about(
      input,
      context,
      (agent) => this.agents.logs(agent, input),
      (coder) => coder.getFleetAgentLogs(input),
    );
  }

  @Handles(operations.getTaskHistory)
  getHistory(input: Input<'getTaskHistory'>, context: RequestContext): Promise<TaskHistory> {
    const { cursor, limit } = input;
    return this.about(
      input,
      context,
      (agent) => this.agents.history(agent, { cursor, limit }),
      (coder) => coder.getTaskHistory(input),
    );
  }

  @Handles(operations.getRunLogs)
  async getRunLogs({ projectId, runId, ...query }: Input<'getRunLogs'>): Promise<LogPage> {
    const run = await request(this.bus, operations.getRun, { projectId, runId });
    return this.agents.logsOfRuns(null, [run], query);
  }

  @Handles(operations.waitForFleetEvents)
  async waitForEvents(
    input: Input<'waitForFleetEvents'>,
    { actor }: RequestContext,
  ): Promise<Output<'waitForFleetEvents'>> {
    return this.events.wait(await this.signIn.named(actor), input);
  }

  @Handles(operations.createCoderTask)
  createCoderTask(input: Input<'createCoderTask'>): Promise<FleetAgent> {
    return this.coder.use((coder) => coder.createCoderTask(input));
  }

  @Handles(operations.steerCoderTask)
  steerCoderTask(input: Input<'steerCoderTask'>): Promise<Output<'steerCoderTask'>> {
    return this.coder.use((coder) => coder.steerCoderTask(input));
  }

  private async about<T>(
    { agentId }: { agentId: string },
    { actor }: RequestContext,
    ofMuster: (agent: FleetAgent) => Promise<T>,
    ofCoder: (coder: CoderFleet) => Promise<T>,
  ): Promise<T> {
    const caller = await this.signIn.named(actor);
    const agent = await request(this.bus, internalOperations.findFleetAgent, {
      agentId,
      projects: caller.projects,
    });
    if (agent) return ofMuster(agent);
    if (!this.coder.visibleTo(caller)) throw agentNotFound(agentId);
    return this.coder.use(ofCoder);
  }
}
