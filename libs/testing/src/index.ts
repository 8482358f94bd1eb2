export * from './eventually';
export * from './model-server';
export * from './sandbox';
export * from './servers';
