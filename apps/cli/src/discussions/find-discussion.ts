import type { MusterClient } from '@muster/client';
import type { DiscussionSummary } from '@muster/contracts';
import { CliError, EXIT } from '../support/exit';
import { byPrefix } from '../support/find';

export interface DiscussionAddress {
  projectId: string;
  discussionId: string;
}

export function addressOf({ projectId, id }: DiscussionSummary): DiscussionAddress {
  return { projectId, discussionId: id };
}

export function lookUpDiscussion(
  client: MusterClient,
  prefix: string,
): Promise<DiscussionSummary | undefined> {
  return byPrefix(prefix, (idPrefix) => client.searchDiscussions({ idPrefix, limit: 2 }));
}

export async function findDiscussion(client: MusterClient, prefix: string): Promise<DiscussionAddress> {
  const found = await lookUpDiscussion(client, prefix);
  if (found) return addressOf(found);
  throw new CliError(
    `There is no discussion "${prefix}". "muster discussions" lists their ids.`,
    EXIT.badInput,
  );
}
