import {
  type Empty,
  type Entity,
  type Input,
  internalOperations,
  type Page,
  type Relationship,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { EntitiesRepository } from './entities.repository';
import { GraphService } from './graph.service';
import { RelationshipsRepository } from './relationships.repository';
import { SessionEntitiesRepository, type SessionQuery } from './session-entities.repository';

@Controller()
export class GraphController {
  constructor(
    private readonly graph: GraphService,
    private readonly entities: EntitiesRepository,
    private readonly relationships: RelationshipsRepository,
    private readonly sessions: SessionEntitiesRepository,
  ) {}

  @Handles(internalOperations.createStoredEntity)
  create(input: Input<'createEntity'>, request: RequestContext): Promise<Entity> {
    return this.graph.create(input, request);
  }

  @Handles(internalOperations.listStoredEntities)
  list(input: Input<'listEntities'>): Promise<Page<Entity>> {
    return this.entities.list(input);
  }

  @Handles(internalOperations.getStoredEntity)
  get(input: Input<'getEntity'>): Promise<Entity> {
    return this.graph.get(input);
  }

  @Handles(internalOperations.updateStoredEntity)
  update(input: Input<'updateEntity'>, request: RequestContext): Promise<Entity> {
    return this.graph.update(input, request);
  }

  @Handles(internalOperations.removeStoredEntity)
  async remove(input: Input<'removeEntity'>, request: RequestContext): Promise<Empty> {
    await this.graph.remove(input, request);
    return {};
  }

  @Handles(internalOperations.saveStoredRelationship)
  relate(input: Input<'createRelationship'>, request: RequestContext): Promise<Relationship> {
    return this.graph.relate(input, request);
  }

  @Handles(internalOperations.listStoredRelationships)
  listRelationships(input: Input<'listRelationships'>): Promise<Page<Relationship>> {
    return this.relationships.list(input);
  }

  @Handles(internalOperations.removeStoredRelationship)
  async unrelate(input: Input<'removeRelationship'>, request: RequestContext): Promise<Empty> {
    await this.graph.unrelate(input, request);
    return {};
  }

  @Handles(internalOperations.listSessionEntities)
  listSessions(input: SessionQuery): Promise<Page<Entity>> {
    return this.sessions.list(input);
  }
}
