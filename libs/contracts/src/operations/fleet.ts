import { declareOperations } from './operation';

export const fleetOperations = declareOperations({});

export const internalFleetOperations = declareOperations({});
