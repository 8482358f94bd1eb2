import {
  type Empty,
  type Entity,
  type Input,
  operations,
  type Page,
  type Relationship,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { GraphService } from './graph.service';

@Controller()
export class GraphController {
  constructor(private readonly graph: GraphService) {}

  @Handles(operations.createEntity)
  create(input: Input<'createEntity'>, request: RequestContext): Promise<Entity> {
    return this.graph.create(input, request);
  }

  @Handles(operations.listEntities)
  list(input: Input<'listEntities'>): Promise<Page<Entity>> {
    return this.graph.list(input);
  }

  @Handles(operations.getEntity)
  get(input: Input<'getEntity'>): Promise<Entity> {
    return this.graph.get(input);
  }

  @Handles(operations.updateEntity)
  update(input: Input<'updateEntity'>, request: RequestContext): Promise<Entity> {
    return this.graph.update(input, request);
  }

  @Handles(operations.removeEntity)
  async remove(input: Input<'removeEntity'>, request: RequestContext): Promise<Empty> {
    await this.graph.remove(input, request);
    return {};
  }

  @Handles(operations.createRelationship)
  relate(input: Input<'createRelationship'>, request: RequestContext): Promise<Relationship> {
    return this.graph.relate(input, request);
  }

  @Handles(operations.listRelationships)
  relationships(input: Input<'listRelationships'>): Promise<Page<Relationship>> {
    return this.graph.relationships(input);
  }

  @Handles(operations.removeRelationship)
  async unrelate(input: Input<'removeRelationship'>, request: RequestContext): Promise<Empty> {
    await this.graph.unrelate(input, request);
    return {};
  }
}
