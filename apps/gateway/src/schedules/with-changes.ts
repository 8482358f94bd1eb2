import type { ActionDraft } from '@muster/contracts';

type Changes<Stored> = { [Field in keyof Stored]?: Stored[Field] | null };

/** A new prompt, command or plan takes the place of the old one, whatever its type was. Null takes a field away. */
export function withChanges<Stored extends ActionDraft>(
  stored: Stored,
  changes: NoInfer<Changes<Stored>>,
): Stored {
  const { type, prompt, command, plan, ...rest } = stored;
  // A stored plan's agents were saved with it, so one that the project lacks now is gone.
  const asItStands = { ...stored, plan: plan && { ...plan, agents: undefined } };
  const kept = (changes.prompt ?? changes.command ?? changes.plan) ? rest : asItStands;
  return Object.fromEntries(
    Object.entries({ ...kept, ...changes }).filter(([, value]) => value !== null),
  ) as Stored;
}
