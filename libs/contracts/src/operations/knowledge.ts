import { declareOperations } from './operation';

export const knowledgeOperations = declareOperations({});

export const internalKnowledgeOperations = declareOperations({});
