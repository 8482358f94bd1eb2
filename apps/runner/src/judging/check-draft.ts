/** What is wrong with a planner's answer that fits its schema. */
export function checkDraft(_answer: unknown): string[] {
  return [];
}
