export { annotate, currentTrace, flushTraces, startTracing, traced } from './traced';
