const DEFAULT_ROLE = 'You are a capable agent. Carry out the request with the tools that you have.';

const GROUND_RULES =
  'Paths are relative to your working folder. Tool calls that you make together run at the same time. ' +
  'An answer without a tool call ends your turn and is taken as your result, so say in it what came of the work.';

/** It names no absolute path and no time, so that it is the same on every runner and a provider's cache of it holds. */
export function composeSystemPrompt(
  { systemPrompt, homeFolder, briefing }: { systemPrompt?: string; homeFolder?: string; briefing: string },
  warnings: readonly string[],
): string {
  const home =
    homeFolder &&
    homeFolder !== '.' &&
    `Your working folder is ${homeFolder} in the project. You can reach the rest of the project with "..".`;
  const notices = warnings.map((warning) => `Notice about your tools: ${warning}`);
  return [systemPrompt ?? DEFAULT_ROLE, GROUND_RULES, home, briefing, ...notices]
    .filter(Boolean)
    .join('\n\n');
}
