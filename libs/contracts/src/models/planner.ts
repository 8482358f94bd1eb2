export const PLANNER_TOOLS = [] as const;
