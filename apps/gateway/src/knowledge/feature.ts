import type { Feature } from '@muster/platform';
import { DocumentTools } from './document-tools';
import { EntityTools } from './entity-tools';
import { GraphController } from './graph.controller';
import { GraphService } from './graph.service';
import { SessionGraph } from './session-graph';
import { TaskGraph } from './task-graph';

export const knowledgeFeature: Feature = {
  controllers: [GraphController],
  providers: [DocumentTools, GraphService, EntityTools, SessionGraph, TaskGraph],
};
