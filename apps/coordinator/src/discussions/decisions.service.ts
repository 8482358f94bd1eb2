import { type DiscussionSummary, hasErrorCode, lineOf } from '@muster/contracts';
import { Log, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { DocumentsService } from '../knowledge/documents.service';
import { DecisionsRepository } from './decisions.repository';

/** Makes decisions project knowledge: a document to search, and a line in later prompts. */
@Injectable()
export class DecisionsService {
  constructor(
    private readonly documents: DocumentsService,
    private readonly repository: DecisionsRepository,
    private readonly log: Log,
  ) {}

  async keep(tx: Transaction, discussion: DiscussionSummary): Promise<void> {
    const { id, projectId, topic, agents, decision, updatedAt } = discussion;
    if (!decision) return;
    const { text, decidedBy, proposedBy, document: name } = decision;
    const content = [
      `# Decision: ${lineOf(topic, topic.length)}`,
      text,
      `Decided by ${decidedBy} on ${updatedAt.slice(0, 10)}${proposedBy ? `, as ${proposedBy} proposed` : ''}. Discussed by ${agents.join(', ')} in the discussion ${id}.\n`,
    ].join('\n\n');
    try {
      const document = await this.documents.store(tx, { projectId, name, content });
      await this.repository.add(
        tx,
        document,
        updatedAt,
        `- ${lineOf(topic, 150)} => ${lineOf(text, 400)} (${name})`,
      );
    } catch (error) {
      // An archived or full project must not keep a run from the decision that it waits for.
      if (!hasErrorCode(error, 'invalid_state', 'too_large')) throw error;
      this.log.warn(
        { projectId, discussionId: id },
        `A decision was not added to the documents. ${error.message}`,
      );
    }
  }
}
