export * from './find-secret';
export * from './forge';
export * from './git-server';
