import type { Feature } from '@muster/platform';
import { ProjectsController } from './projects.controller';
import { ProjectsRepository } from './projects.repository';
import { ProjectsService } from './projects.service';

export const projectsFeature: Feature = {
  controllers: [ProjectsController],
  providers: [ProjectsRepository, ProjectsService],
};
