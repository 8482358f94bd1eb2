import { z } from 'zod';
import { usageGroupSchema } from '../models/budget';
import { slugSchema, uuidSchema } from '../models/common';
import { taskSchema } from '../models/plan';
import { runSchema } from '../models/run';
import { taskDetailSchema } from '../models/task-pool';
import { declareOperations } from './operation';

export const whyOperations = declareOperations({
  explainTask: {
    summary:
      "Explain a task's state: what blocks it, why it has its agent, why it was retried, and what it cost.",
    service: 'gateway',
    method: 'GET',
    path: '/api/projects/:projectId/tasks/:taskId/why',
    role: 'viewer',
    input: z.strictObject({ projectId: slugSchema, taskId: uuidSchema }),
    output: z.object({
      task: taskDetailSchema.describe('Its `decisions` say why it was retried.'),
      state: z.string().describe('Why it stands as it does.'),
      agent: z.string().describe('Why it has this agent, or none.'),
      blockers: z.array(taskSchema).describe('The first 50 tasks that it waits for.'),
      runs: z.array(runSchema).describe("Its latest 200, oldest first, with its judges' and sub-agents'."),
      usage: z.array(usageGroupSchema).describe('By agent.'),
    }),
  },
});
