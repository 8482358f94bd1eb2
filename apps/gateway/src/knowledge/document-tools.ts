import { Bus, request } from '@muster/bus';
import { DOCUMENT_LIMITS, documentNameSchema, MusterError, operations, textSchema } from '@muster/contracts';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type RunTool, runTool } from '../mcp/run-tool';
import { Toolbox } from '../mcp/toolbox';

const PART_LENGTH = 12_000;
const NAMES_PER_PAGE = 100;

@Injectable()
export class DocumentTools {
  constructor(
    private readonly bus: Bus,
    toolbox: Toolbox,
  ) {
    toolbox.add(this.search(), this.read());
  }

  private search(): RunTool {
    return runTool({
      name: 'search_knowledge',
      description:
        "Finds passages in the project's documents by keywords, best first. Quote a phrase. Without a query, lists the documents.",
      input: z.strictObject({
        query: textSchema(500).optional(),
        limit: z.int().min(1).max(10).default(5).describe('Passages.'),
        cursor: operations.searchDocuments.input.shape.cursor,
      }),
      isReadOnly: true,
      call: async ({ query, limit, cursor }, { caller: { projectId } }) => {
        if (query === undefined) {
          const page = await request(this.bus, operations.listDocuments, {
            projectId,
            cursor,
            limit: NAMES_PER_PAGE,
          });
          return { documents: page.items.map(({ name }) => name), next_cursor: page.nextCursor };
        }
        const page = await request(this.bus, operations.searchDocuments, {
          projectId,
          q: query,
          cursor,
          limit,
        });
        const passages = page.items.map(({ name, offset, passage, missing }) => ({
          document: name,
          offset,
          text: passage,
          ...(missing.length > 0 && { missing }),
        }));
        return { passages, next_cursor: page.nextCursor };
      },
    });
  }

  private read(): RunTool {
    return runTool({
      name: 'read_document',
      description: `Reads up to ${PART_LENGTH} characters of a document that search_knowledge named.`,
      input: z.strictObject({
        name: documentNameSchema,
        offset: z.int().min(0).max(DOCUMENT_LIMITS.length).default(0),
      }),
      isReadOnly: true,
      call: async ({ name, offset }, { caller: { projectId } }) => {
        const [document] = (await request(this.bus, operations.listDocuments, { projectId, name })).items;
        if (!document)
          throw new MusterError(
            'not_found',
            `There is no document "${name}". search_knowledge gives their names.`,
          );
        const part = { projectId, documentId: document.id, offset, limit: PART_LENGTH };
        const { text, length, nextOffset } = await request(this.bus, operations.readDocument, part);
        return { text, length, next_offset: nextOffset };
      },
    });
  }
}
