export { addIsolatedCommand, canIsolateNetwork } from './isolation';
export * from './model-server';
export * from './script';
