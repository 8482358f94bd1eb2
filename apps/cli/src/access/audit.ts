import { withStack } from '../support/connect';
import { oneLine, print, printJson, printTable, say } from '../support/output';

export interface AuditFlags {
  actor?: string;
  action?: string;
  project?: string;
  limit: number;
  cursor?: string;
  json?: boolean;
}

export async function audit({ project, json, ...query }: AuditFlags): Promise<void> {
  const page = await withStack((client) => client.listAuditEntries({ ...query, projectId: project }));
  if (json) return printJson(page);
  if (page.items.length === 0) return print('The audit log has no such entry.');
  printTable(
    ['TIME (UTC)', 'ACTOR', 'FROM', 'ACTION', 'OUTCOME', 'TARGET'],
    page.items.map(({ at, actor, address, action, outcome, target, createdId }) =>
      [
        at.slice(0, 19).replace('T', ' '),
        actor ?? '-',
        address ?? '-',
        action,
        outcome,
        [target, createdId].filter(Boolean).join(' → '),
      ].map(oneLine),
    ),
  );
  if (page.nextCursor) say(`For older entries, add --cursor ${page.nextCursor}.`);
}
