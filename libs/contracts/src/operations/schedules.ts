import { z } from 'zod';
import { projectSchema } from '../models/project';
import { declareOperations } from './operation';

export const scheduleOperations = declareOperations({});

export const internalScheduleOperations = declareOperations({
  noteProject: {
    summary: 'Give the scheduler its copy of a project, in case it has not heard of it.',
    service: 'scheduler',
    input: projectSchema,
    output: z.object({}),
  },
});
