import { didYouMean, PRIORITIES } from '@muster/contracts';
import { setField } from '../source/edits';
import { refuse } from '../source/refusal';
import { fieldOf, itemsOf, textAt, textOf, type Tree } from '../source/tree';
import { listed, quoted } from '../wording';
import { type Draft, markingOf, type Source, type SourceOptions } from './format';
import { draftOf, type Item, keywordOf } from './items';
import { labelled, paragraphs } from './prompt';
import { Warnings } from './warnings';

const DEFAULT_TAG = 'master';
const OWN_FIELDS = ['dependencies', 'subtasks', 'details', 'testStrategy', 'status', 'description'];
const MUSTER_FIELDS = ['command', 'prompt', 'dependsOn'];
const DONE = ['done', 'completed'];
const PRIORITY_NAMES = new Map<string, number>([
  ['critical', PRIORITIES.urgent],
  ['high', PRIORITIES.high],
  ['medium', PRIORITIES.normal],
  ['low', PRIORITIES.low],
]);

interface Entry {
  key: string;
  tree: Tree;
  parent?: Entry;
}

/** The tags of a file. The legacy layout is one `master` tag. */
function tagsOf(root: Tree): Map<string, Tree> {
  const hasTasks = (tree: Tree): boolean => Array.isArray(fieldOf(tree, 'tasks')?.value);
  if (hasTasks(root)) return new Map([[DEFAULT_TAG, root]]);
  return new Map(root.value instanceof Map ? [...root.value].filter(([, tag]) => hasTasks(tag)) : []);
}

export function looksLikeTaskMaster(root: Tree): boolean {
  const tasks = [...tagsOf(root).values()].flatMap((tag) => itemsOf(fieldOf(tag, 'tasks')));
  const uses = (fields: string[]): boolean =>
    tasks.some((task) => fields.some((name) => fieldOf(task, name)));
  if (tasks.length === 0) return fieldOf(fieldOf(root, DEFAULT_TAG), 'tasks') !== undefined;
  return uses(OWN_FIELDS) && !uses(MUSTER_FIELDS);
}

function chooseTag(tags: ReadonlyMap<string, Tree>, wanted: string | undefined): string {
  const names = [...tags.keys()];
  const name = wanted ?? (names.length === 1 ? names[0] : undefined) ?? DEFAULT_TAG;
  if (tags.has(name)) return name;
  const choice = `Choose one with --tag: ${listed(names, 20)}.`;
  return refuse(`The file has no tag ${quoted(name)}.${didYouMean(name, names)} ${choice}`);
}

/** Subtasks count from 1, so `3.0` can only be task 3 as a spreadsheet writes it. */
function idOf(tree: Tree | undefined): string {
  return textOf(tree).replace(/^(\d+)\.0+$/, '$1');
}

function entriesOf(tag: Tree | undefined): Entry[] {
  const ownId = (tree: Tree): string =>
    idOf(fieldOf(tree, 'id')) || refuse('This Task Master task has no "id".', tree.start);
  return itemsOf(fieldOf(tag, 'tasks')).flatMap((tree) => {
    const parent = { key: ownId(tree), tree };
    const subtasks = itemsOf(fieldOf(tree, 'subtasks')).map((subtask) => {
      const id = ownId(subtask);
      return { key: id.startsWith(`${parent.key}.`) ? id : `${parent.key}.${id}`, tree: subtask, parent };
    });
    return [parent, ...subtasks];
  });
}

function dependenciesOf(
  { key, tree, parent }: Entry,
  keys: ReadonlySet<string>,
  warnings: Warnings,
): string[] {
  const written = fieldOf(tree, 'dependencies');
  return (written && textOf(written) ? [written] : itemsOf(written)).map((entry) => {
    const id = idOf(entry) || refuse(`A dependency of task ${key} is not an id.`, entry.start);
    if (!parent || id.includes('.')) return id;
    const sibling = `${parent.key}.${id}`;
    if (!keys.has(id) || (keys.has(sibling) && sibling !== key)) return sibling;
    warnings.add('Subtask dependencies that match no sibling are read as tasks', `${key} → ${id}`);
    return id;
  });
}

function stateOf({ key, tree }: Entry, isWaiting: boolean, warnings: Warnings): Item['state'] {
  const status = keywordOf(textAt(tree, 'status'));
  const warned = (state: Item['state'], kind: string, subject = key): Item['state'] => (
    warnings.add(kind, subject),
    state
  );
  if (DONE.includes(status)) return 'done';
  if (status === 'cancelled' || status === 'canceled') return warned('dropped', 'Left out cancelled tasks');
  if (status === 'deferred') return warned('held', 'Left out deferred tasks');
  if (status === 'blocked' && !isWaiting) {
    return warned('held', 'Left out tasks that are marked blocked but wait for nothing in the file');
  }
  if (status === 'in-progress' || status === 'review')
    return warned('open', 'Tasks that are in progress or in review will run');
  if (['', 'pending', 'blocked'].includes(status)) return 'open';
  return warned('open', 'Unknown statuses are read as pending', `${key} (${status})`);
}

function priorityOf({ key, tree, parent }: Entry, warnings: Warnings): number {
  const name = keywordOf(textAt(tree, 'priority'));
  if (!name) return parent ? priorityOf(parent, warnings) : PRIORITIES.normal;
  if (!PRIORITY_NAMES.has(name)) warnings.add('Unknown priorities are read as medium', `${key} (${name})`);
  return PRIORITY_NAMES.get(name) ?? PRIORITIES.normal;
}

const isDone = ({ tree }: Entry): boolean => DONE.includes(keywordOf(textAt(tree, 'status')));

function draft(tags: ReadonlyMap<string, Tree>, name: string, { tag }: SourceOptions): Draft {
  const warnings = new Warnings();
  for (const other of tag === undefined ? tags.keys() : []) {
    if (other !== name) warnings.add(`Read the tag ${quoted(name)}. Use --tag for another`, other);
  }
  const entries = entriesOf(tags.get(name));
  const keys = new Set(entries.map(({ key }) => key));
  const unfinished = new Set(entries.filter((entry) => !isDone(entry)).map(({ key }) => key));

  const items = entries.map((entry): Item => {
    const { key, tree, parent } = entry;
    const dependsOn = dependenciesOf(entry, keys, warnings);
    if (parent && itemsOf(fieldOf(tree, 'subtasks')).length > 0)
      warnings.add('Ignored the subtasks of subtasks', key);
    return {
      id: key,
      offset: tree.start,
      title: textAt(tree, 'title'),
      body: paragraphs(
        textAt(tree, 'description'),
        labelled('Details', textAt(tree, 'details')),
        labelled('How to test it', textAt(tree, 'testStrategy')),
      ),
      state: stateOf(
        entry,
        dependsOn.some((id) => unfinished.has(id)),
        warnings,
      ),
      dependsOn,
      parent: parent?.key,
      priority: priorityOf(entry, warnings),
    };
  });
  const project = textAt(fieldOf(tags.get(name), 'metadata'), 'projectName');
  return draftOf({ name: name === DEFAULT_TAG ? project : name, items, warnings });
}

export function taskMasterSource(root: Tree, options: SourceOptions): Source {
  const tags = tagsOf(root);
  const name = chooseTag(tags, options.tag);
  return {
    format: 'task-master',
    draft: () => draft(tags, name, options),
    markDone: (keys, text) =>
      markingOf(
        entriesOf(tags.get(name))
          .filter((entry) => keys.has(entry.key) && !isDone(entry))
          .map(({ key, tree }) => ({ key, edit: setField(text, tree, 'status', '"done"') })),
      ),
  };
}
