import { LIMITS } from '@muster/contracts';
import { familyOf } from '../graph/family';
import { TOO_MANY_LINKS } from '../graph/plan-graph';
import { refuse } from '../source/refusal';
import { fieldOf, itemsOf, textAt, type Tree } from '../source/tree';
import { type Item, keywordOf } from './items';
import type { Warnings } from './warnings';

interface Link {
  item: Item;
  target: string;
  type: string;
  metadata: string;
}

function linksIn(record: Tree, item: Item): Link[] {
  return itemsOf(fieldOf(record, 'dependencies')).map((link) => ({
    item,
    target: textAt(link, 'depends_on_id') || refuse('This dependency has no "depends_on_id".', link.start),
    type: keywordOf(textAt(link, 'type')) || refuse('This dependency has no "type".', link.start),
    metadata: textAt(link, 'metadata'),
  }));
}

/** Fills in each item's `parent` and `dependsOn` from its record's dependencies. */
export function linkIssues(issues: readonly { record: Tree; item: Item }[], warnings: Warnings): void {
  const items = issues.map(({ item }) => item);
  const byId = new Map(items.map((item) => [item.id, item]));
  const links = issues.flatMap(({ record, item }) => (item.state === 'dropped' ? [] : linksIn(record, item)));

  for (const { item, target, type } of links) {
    const warn = (kind: string): void => warnings.add(kind, `${item.id} → ${target}`);
    if (type === 'blocks' || type === 'conditional-blocks') {
      item.dependsOn.push(target);
      if (type !== 'blocks') warn('Conditional links are read as plain blocking ones');
    } else if (type === 'parent-child') {
      // In beads, an issue outlives a parent that is deleted or pinned.
      if (byId.get(target)?.state === 'dropped') warn('Ignored links to items that are left out');
      else if ((item.parent ??= target) !== target) {
        byId.get(target)?.dependsOn.push(item.id);
        warn('A second parent only waits for its child');
      }
    } else if (type !== 'waits-for') {
      warnings.add('Ignored links that do not block', `${item.id} → ${target} (${type})`);
    }
  }

  const family = familyOf(items);
  let added = 0;
  for (const { item, target, metadata } of links.filter(({ type }) => type === 'waits-for')) {
    const children = family.childrenOf(target).filter((child) => child !== item);
    if ((added += children.length) > LIMITS.planLinks) refuse(TOO_MANY_LINKS, item.offset);
    if (metadata.includes('any-children')) {
      if (children.some(({ state }) => state === 'done')) continue;
      warnings.add('A wait for any child is read as a wait for all of them', `${item.id} → ${target}`);
    }
    for (const child of children) item.dependsOn.push(child.id);
  }
}
