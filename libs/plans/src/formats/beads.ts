import { setField } from '../source/edits';
import { Refusal } from '../source/refusal';
import { fieldOf, itemsOf, textAt, textOf, type Tree } from '../source/tree';
import { linkIssues } from './beads-links';
import { type Draft, markingOf, type Source } from './format';
import { draftOf, type Item, keywordOf } from './items';
import { labelled, paragraphs } from './prompt';
import { Warnings } from './warnings';

const NOT_WORK = new Set(['message', 'event', 'merge-request', 'agent', 'role', 'rig']);
const COMMENTS_SHOWN = 10;

const keywordAt = (record: Tree, key: string): string => keywordOf(textAt(record, key));
const isIssue = (record: Tree): boolean => ['', 'issue'].includes(keywordAt(record, '_type'));

export function looksLikeBeads(record: Tree | undefined): boolean {
  const has = (key: string): boolean => fieldOf(record, key) !== undefined;
  if (has('tasks') || has('command') || has('prompt')) return false;
  return (
    has('_type') || has('issue_type') || (has('id') && has('title') && (has('status') || has('created_at')))
  );
}

function stateOf(record: Tree, warnings: Warnings): Item['state'] {
  const [id, status, type] = [
    textAt(record, 'id'),
    keywordAt(record, 'status'),
    keywordAt(record, 'issue_type'),
  ];
  const warned = (state: Item['state'], kind: string, subject = id): Item['state'] => (
    warnings.add(kind, subject),
    state
  );
  const isFlagged = ['ephemeral', 'wisp', 'pinned', 'is_template'].some(
    (flag) => keywordAt(record, flag) === 'true',
  );

  if (status === 'tombstone' || status === 'deleted') return warned('dropped', 'Left out deleted issues');
  if (status === 'closed') return 'done';
  if (status === 'pinned' || isFlagged || NOT_WORK.has(type)) {
    return warned('dropped', 'Left out records that are not work (pinned, ephemeral, templates, messages)');
  }
  if (type === 'gate') return warned('held', 'Left out open gates, which only beads can pass');
  if (status === 'deferred' || Date.parse(textAt(record, 'defer_until')) > Date.now()) {
    return warned('held', 'Left out deferred issues');
  }
  if (status === 'in-progress' || status === 'hooked')
    return warned('open', 'Issues that are in progress will run');
  if (['', 'open', 'blocked'].includes(status)) return 'open';
  return warned('open', 'Unknown statuses are read as open', `${id} (${status})`);
}

/** In beads 0 is the most urgent, and is what a missing priority means. */
function priorityOf(record: Tree, warnings: Warnings): number | undefined {
  const written = keywordAt(record, 'priority');
  const level = /^p?([0-4])(\.0+)?$/.exec(written || '0')?.[1];
  if (!written)
    warnings.add('A missing priority is read as 0, the most urgent, as bd does', textAt(record, 'id'));
  if (level !== undefined) return (2 - Number(level)) * 10;
  warnings.add('Priorities other than 0 to 4 are read as normal', `${textAt(record, 'id')} (${written})`);
  return undefined;
}

function bodyOf(record: Tree): string {
  const comments = itemsOf(fieldOf(record, 'comments')).map((comment) => `- ${textAt(comment, 'text')}`);
  return paragraphs(
    textAt(record, 'description'),
    labelled('Design', textAt(record, 'design')),
    labelled('Acceptance criteria', textAt(record, 'acceptance_criteria')),
    labelled('Notes', textAt(record, 'notes')),
    labelled('Specification', textAt(record, 'spec_id')),
    labelled('Latest comments', comments.slice(-COMMENTS_SHOWN).join('\n')),
  );
}

function draft(records: readonly Tree[]): Draft {
  const warnings = new Warnings();
  for (const record of records.filter((record) => !isIssue(record))) {
    warnings.add('Left out records that are not issues', textAt(record, 'key') || textAt(record, '_type'));
  }
  const nameless = records.filter((record) => isIssue(record) && !textOf(fieldOf(record, 'id')));
  if (nameless.length > 0) {
    throw new Refusal(
      nameless.map(({ start }) => ({ message: 'This beads issue has no "id".', offset: start })),
    );
  }

  const issues = records.filter(isIssue).map((record) => {
    const item: Item = {
      id: textAt(record, 'id'),
      offset: record.start,
      title: textAt(record, 'title'),
      body: bodyOf(record),
      state: stateOf(record, warnings),
      dependsOn: [],
      priority: priorityOf(record, warnings),
    };
    return { record, item };
  });
  linkIssues(issues, warnings);

  const unfinished = new Set(issues.filter(({ item }) => item.state !== 'done').map(({ item }) => item.id));
  for (const { record, item } of issues) {
    const isBlockedByHand =
      keywordAt(record, 'status') === 'blocked' && !item.dependsOn.some((id) => unfinished.has(id));
    if (item.state !== 'open' || !isBlockedByHand) continue;
    item.state = 'held';
    warnings.add('Left out issues that are marked blocked but wait for nothing in the file', item.id);
  }
  return draftOf({ name: undefined, items: issues.map(({ item }) => item), warnings });
}

export function beadsSource(records: readonly Tree[]): Source {
  const canClose = (record: Tree): boolean =>
    isIssue(record) && !['closed', 'tombstone', 'deleted'].includes(keywordAt(record, 'status'));
  return {
    format: 'beads',
    draft: () => draft(records),
    markDone: (keys, text) =>
      markingOf(
        records
          .filter((record) => keys.has(textAt(record, 'id')) && canClose(record))
          .map((record) => ({
            key: textAt(record, 'id'),
            edit: setField(text, record, 'status', '"closed"'),
          })),
      ),
  };
}
