export { type CheckedPlan, checkPlan } from './check/check-plan';
export { type GraphNode, planGraph } from './graph/plan-graph';
export { taskTitle } from './task-title';
