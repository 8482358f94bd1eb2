import { MusterError } from '@muster/contracts';
import type { Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { ProjectsService } from '../projects/projects.service';

/** Writers of a project's documents, or of its graph, take turns, so that limits hold and no link dangles. */
@Injectable()
export class KnowledgeLock {
  constructor(private readonly projects: ProjectsService) {}

  async take(tx: Transaction, projectId: string, part: 'documents' | 'graph'): Promise<void> {
    await tx.lock(`${part} of ${projectId}`);
    const { status } = await this.projects.get(projectId, tx);
    if (status !== 'archived') return;
    throw new MusterError(
      'invalid_state',
      `The project "${projectId}" is archived, so its knowledge is read-only. Make it active first.`,
    );
  }
}
