import { declareOperations } from './operation';

export const scheduleOperations = declareOperations({});

export const internalScheduleOperations = declareOperations({});
