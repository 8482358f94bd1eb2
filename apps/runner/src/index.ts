export { runRunner, type RunRunnerOptions } from './run-runner';
