export { checkPlan } from './check/check-plan';
export type { PlanFormat } from './formats/format';
export { criticalPath } from './graph/critical-path';
export { findCycles } from './graph/cycles';
export { type GraphNode, planGraph } from './graph/plan-graph';
// Only the file knows its spec-kit stories, so for `--until` pass `until` to `readPlan`.
export { selectUntil } from './graph/select-until';
export { planJsonSchema } from './json-schema';
export type { ManifestOptions } from './manifest/draft';
export { readManifest } from './manifest/read-manifest';
export { applyProjectFile, readProjectFile } from './project-file';
export { type ReadPlan, readPlan } from './read-plan';
export { drawPlan } from './show/drawing';
export { toMermaid } from './show/mermaid';
export { toYaml } from './show/yaml';
export { decode as decodeText } from './source/encoding';
export { taskTitle } from './task-title';
export { writeBack } from './write-back';
