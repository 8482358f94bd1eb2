import { type ReadPlan, readPlan } from '@muster/plans';

export function readText(text: string, fileName: string): ReadPlan {
  return readPlan(new TextEncoder().encode(text), { fileName });
}
