import { declareOperations } from './operation';

export const internalHttpRunnerOperations = declareOperations({});
