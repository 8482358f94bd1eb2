import { type Empty, type Input, operations, type Output } from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { DocumentsRepository } from './documents.repository';
import { DocumentsService } from './documents.service';

@Controller()
export class DocumentsController {
  constructor(
    private readonly documents: DocumentsService,
    private readonly repository: DocumentsRepository,
  ) {}

  @Handles(operations.ingestDocument)
  ingest(input: Input<'ingestDocument'>, request: RequestContext): Promise<Output<'ingestDocument'>> {
    return this.documents.ingest(input, request);
  }

  @Handles(operations.listDocuments)
  list(input: Input<'listDocuments'>): Promise<Output<'listDocuments'>> {
    return this.repository.list(input);
  }

  @Handles(operations.readDocument)
  read(input: Input<'readDocument'>): Promise<Output<'readDocument'>> {
    return this.documents.read(input);
  }

  @Handles(operations.removeDocument)
  async remove(input: Input<'removeDocument'>): Promise<Empty> {
    await this.documents.remove(input);
    return {};
  }

  @Handles(operations.searchDocuments)
  search(input: Input<'searchDocuments'>): Promise<Output<'searchDocuments'>> {
    return this.documents.search(input);
  }
}
