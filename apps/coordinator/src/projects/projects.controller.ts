import {
  type Input,
  type InternalInput,
  internalOperations,
  LIMITS,
  operations,
  type Output,
  type Page,
  type Project,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { AgentsService } from '../agents/agents.service';
import { ProjectsService } from './projects.service';

@Controller()
export class ProjectsController {
  constructor(
    private readonly projects: ProjectsService,
    private readonly agents: AgentsService,
  ) {}

  @Handles(operations.createProject)
  create(input: Input<'createProject'>, request: RequestContext): Promise<Project> {
    return this.projects.create(input, request);
  }

  @Handles(operations.listProjects)
  list(input: Input<'listProjects'>): Promise<Page<Project>> {
    return this.projects.list(input);
  }

  @Handles(operations.getProject)
  async getWithAgents({ projectId }: Input<'getProject'>): Promise<Output<'getProject'>> {
    const project = await this.projects.get(projectId);
    return {
      ...project,
      agents: (await this.agents.list({ projectId, limit: LIMITS.agentsPerProject })).items,
    };
  }

  @Handles(internalOperations.readProject)
  get({ projectId }: InternalInput<'readProject'>): Promise<Project> {
    return this.projects.get(projectId);
  }

  @Handles(operations.updateProject)
  update(input: Input<'updateProject'>): Promise<Project> {
    return this.projects.update(input);
  }
}
