import type { MusterClient } from '@muster/client';
import { type Entity, entityAddress, entityIdSchema, headOf, type Page } from '@muster/contracts';
import { CliError, EXIT } from '../support/exit';
import { colors, oneLine, print, printJson, printTable, say } from '../support/output';
import { type ProjectScope, withProject } from '../team/in-project';
import { printFields } from '../team/fields';

export interface GraphFlags extends ProjectScope {
  type?: string;
  search?: string;
  limit: number;
  cursor?: string;
}

const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

function briefly(properties: Entity['properties']): string {
  const given = Object.entries(properties).filter(([, value]) => value !== null);
  return headOf(oneLine(given.map(([name, value]) => `${name}=${textOf(value)}`).join(' ')), 60);
}

function sayIfMore({ nextCursor }: Page<unknown>): void {
  if (nextCursor) say(`There are more: add --cursor ${nextCursor}`);
}

async function listEntities(client: MusterClient, projectId: string, flags: GraphFlags): Promise<void> {
  const { type, search, limit, cursor } = flags;
  const page = await client.listEntities({ projectId, type, q: search, limit, cursor });
  if (flags.json) return printJson(page);
  if (page.items.length > 0) {
    const rows = page.items.map(({ id, name, properties }) => [
      oneLine(id),
      headOf(oneLine(name), 50),
      briefly(properties),
    ]);
    printTable(['ENTITY', 'NAME', 'PROPERTIES'], rows);
  } else if (type || search) say('No entity matches.');
  else
    say(
      `The project ${projectId} has no stored entities. --type SpecTask lists its tasks, and --type Session its sessions.`,
    );
  sayIfMore(page);
}

async function showEntity(
  client: MusterClient,
  projectId: string,
  id: string,
  flags: GraphFlags,
): Promise<void> {
  const entity = await client.getEntity({ projectId, ...entityAddress(id) });
  const { limit, cursor } = flags;
  const relationships = await client.listRelationships({ projectId, entity: entity.id, limit, cursor });
  if (flags.json) return printJson({ ...entity, relationships });
  print(
    `${colors.bold(oneLine(entity.id))}  ${entity.name === entity.key ? '' : oneLine(entity.name)}`.trimEnd(),
  );
  printFields(
    Object.entries(entity.properties).map(([name, value]) => [name, value === null ? null : textOf(value)]),
  );
  if (relationships.items.length > 0) print('');
  for (const { from, type, to, properties } of relationships.items) {
    const arrow = from === entity.id ? `─ ${type} → ${oneLine(to)}` : `← ${type} ─ ${oneLine(from)}`;
    print(`  ${arrow}  ${colors.dim(briefly(properties))}`.trimEnd());
  }
  sayIfMore(relationships);
}

export async function showGraph(id: string | undefined, flags: GraphFlags): Promise<void> {
  if (id === undefined)
    return withProject(flags, (client, projectId) => listEntities(client, projectId, flags));
  const fault = entityIdSchema.safeParse(id).error?.issues[0];
  if (fault) throw new CliError(fault.message, EXIT.badInput);
  if (flags.type || flags.search)
    throw new CliError('--type and --search are for the list. Leave them out, or the id.', EXIT.badInput);
  return withProject(flags, (client, projectId) => showEntity(client, projectId, id, flags));
}
