import { declareOperations } from './operation';

export const whyOperations = declareOperations({});
