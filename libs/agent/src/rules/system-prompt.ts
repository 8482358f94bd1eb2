const DEFAULT_ROLE = 'You are a capable agent. Carry out the request with the tools that you have.';

const GROUND_RULES =
  'Paths are relative to your working folder. Tool calls that you make together run at the same time. ' +
  'An answer without a tool call ends your turn and is taken as your result, so say in it what came of the work.';

/** It names no folder and no time, so that it is the same on every runner and a provider's cache of it holds. */
export function composeSystemPrompt(own: string | undefined, warnings: readonly string[]): string {
  const notices = warnings.map((warning) => `Notice about your tools: ${warning}`);
  return [own ?? DEFAULT_ROLE, GROUND_RULES, ...notices].join('\n\n');
}
