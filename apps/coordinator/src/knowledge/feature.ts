import type { Feature } from '@muster/platform';
import { DocumentsController } from './documents.controller';
import { DocumentsRepository } from './documents.repository';
import { DocumentsService } from './documents.service';
import { EntitiesRepository } from './entities.repository';
import { GraphController } from './graph.controller';
import { GraphService } from './graph.service';
import { KnowledgeLock } from './knowledge-lock';
import { KnowledgeTables } from './knowledge-tables.migration';
import { RelationshipsRepository } from './relationships.repository';
import { SessionEntitiesRepository } from './session-entities.repository';

export const knowledgeFeature: Feature = {
  controllers: [DocumentsController, GraphController],
  providers: [
    DocumentsRepository,
    DocumentsService,
    EntitiesRepository,
    GraphService,
    KnowledgeLock,
    RelationshipsRepository,
    SessionEntitiesRepository,
  ],
  migrations: [KnowledgeTables],
};
