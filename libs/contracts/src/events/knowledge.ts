import { documentSchema } from '../models/document';
import { event } from './declare';

export const knowledgeEvents = {
  /** New, or with other content. */
  'document.ingested': event(documentSchema, 'history'),
  'document.removed': event(documentSchema, 'history'),
};
