import { type Input, operations, type Page, type Project } from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { ProjectsService } from './projects.service';

@Controller()
export class ProjectsController {
  constructor(private readonly projects: ProjectsService) {}

  @Handles(operations.createProject)
  create(input: Input<'createProject'>, request: RequestContext): Promise<Project> {
    return this.projects.create(input, request);
  }

  @Handles(operations.listProjects)
  list(input: Input<'listProjects'>): Promise<Page<Project>> {
    return this.projects.list(input);
  }

  @Handles(operations.getProject)
  get({ projectId }: Input<'getProject'>): Promise<Project> {
    return this.projects.get(projectId);
  }

  @Handles(operations.updateProject)
  update(input: Input<'updateProject'>): Promise<Project> {
    return this.projects.update(input);
  }
}
