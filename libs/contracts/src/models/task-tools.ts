export * from './task-pool';

export const TASK_TOOLS = [
  'list_available_tasks',
  'get_task',
  'claim_task',
  'complete_task',
  'fail_task',
  'assign_task',
  'add_tasks',
  'add_dependency',
] as const;
