import type { MusterClient } from '@muster/client';
import { allItems, didYouMean, type KnowledgeDocument, LIMITS, type Output } from '@muster/contracts';
import { queryOf } from '../inspect/query';
import { CliError, EXIT } from '../support/exit';
import { colors, count, oneLine, plain, print, printJson, printTable, say } from '../support/output';
import { elapsed } from '../support/time';
import { projectFlag, type ProjectScope, withProject } from '../team/in-project';

export interface SearchFlags extends ProjectScope {
  limit: number;
}

function allDocuments(client: MusterClient, projectId: string): Promise<KnowledgeDocument[]> {
  return allItems((cursor) => client.listDocuments({ projectId, cursor, limit: LIMITS.pageSize }));
}

function noSuchDocument(name: string, documents: KnowledgeDocument[]): CliError {
  const advice =
    didYouMean(
      name,
      documents.map((document) => document.name),
    ) || ' "muster knowledge list" lists them.';
  return new CliError(`There is no document "${name}".${advice}`, EXIT.badInput);
}

export function listDocuments(flags: ProjectScope): Promise<void> {
  return withProject(flags, async (client, projectId) => {
    const items = await allDocuments(client, projectId);
    if (flags.json) return printJson({ items, nextCursor: null });
    if (items.length === 0)
      return say(
        `The project ${projectId} has no documents. Add some with "muster knowledge add PATH${projectFlag(projectId)}".`,
      );
    printTable(
      ['DOCUMENT', 'CHARACTERS', 'VERSION', 'CHANGED'],
      items
        .sort((a, b) => a.name.localeCompare(b.name))
        .map(({ name, length, version, updatedAt }) => [
          oneLine(name),
          String(length),
          String(version),
          `${elapsed(updatedAt)} ago`,
        ]),
    );
  });
}

export function showDocument(name: string, flags: ProjectScope): Promise<void> {
  return withProject(flags, async (client, projectId) => {
    const [document] = (await client.listDocuments({ projectId, name })).items;
    if (!document) throw noSuchDocument(name, await allDocuments(client, projectId));
    let content = '';
    for (let offset: number | null = 0; offset !== null;) {
      const part: Output<'readDocument'> = await client.readDocument({
        projectId,
        documentId: document.id,
        offset,
      });
      if (part.version !== document.version)
        throw new CliError(`"${name}" was replaced while it was read. Try again.`);
      content += part.text;
      offset = part.nextOffset;
    }
    if (flags.json) return printJson({ ...document, content });
    process.stdout.write(process.stdout.isTTY ? `${plain(content).trimEnd()}\n` : content);
  });
}

export function searchDocuments(words: string[], flags: SearchFlags): Promise<void> {
  const q = queryOf(words);
  return withProject(flags, async (client, projectId) => {
    const page = await client.searchDocuments({ projectId, q, limit: flags.limit });
    if (flags.json) return printJson(page);
    if (page.items.length === 0) return say(`No document of ${projectId} has ${oneLine(q)}.`);
    for (const { name, line, snippet, missing } of page.items) {
      const lacks = missing.length > 0 ? colors.dim(`  without: ${missing.join(', ')}`) : '';
      print(`${colors.cyan(`${oneLine(name)}:${line}`)}${lacks}\n  ${oneLine(snippet)}`);
    }
    if (page.nextCursor) say('There are more. Add words, or raise --limit.');
  });
}

export function removeDocuments(names: string[], flags: ProjectScope): Promise<void> {
  return withProject(flags, async (client, projectId) => {
    const documents = await allDocuments(client, projectId);
    const chosen = names.flatMap((given) => {
      const name = given.normalize();
      const found = documents.filter((document) =>
        name.endsWith('/') ? document.name.startsWith(name) : document.name === name,
      );
      if (found.length === 0) throw noSuchDocument(name, documents);
      return found;
    });
    const items = [...new Set(chosen)];
    for (const { id } of items) await client.removeDocument({ projectId, documentId: id });
    if (flags.json) return printJson({ projectId, items });
    print(`Removed ${count(items.length, 'document')} from ${projectId}.`);
  });
}
