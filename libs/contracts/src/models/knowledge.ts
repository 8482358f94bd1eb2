export * from './document';
export * from './graph';

export const KNOWLEDGE_TOOLS = [
  'search_knowledge',
  'read_document',
  'entities_create',
  'entities_get',
  'entities_search',
  'entities_update',
  'entities_delete',
  'relationships_create',
  'relationships_list',
  'relationships_delete',
] as const;
