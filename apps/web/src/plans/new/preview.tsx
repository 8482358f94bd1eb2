import { type PlanFile, visible } from '@muster/contracts';
import { criticalPath, taskTitle, toYaml } from '@muster/plans';
import { memo, type ReactNode, useState } from 'react';
import { Button } from '../../ui/button';
import { plural } from '../../ui/numbers';
import { Card, Facts, Section } from '../../ui/page';
import { Badge } from '../../ui/status';

const TASKS_AT_ONCE = 50;

/** Never cut or scrolled: what a person starts must be what they saw. */
function inFull(texts: (string | undefined)[] | undefined): ReactNode {
  const given = texts?.filter((text) => text !== undefined) ?? [];
  return (
    given.length > 0 && (
      <div className="flex flex-col items-start gap-1">
        {given.map((text, index) => (
          <pre key={index} className="rounded bg-hover px-1.5 text-xs leading-5 whitespace-pre-wrap">
            {visible(text)}
          </pre>
        ))}
      </div>
    )
  );
}

/** The fields that have no row of their own, such as `env`, which can change what a command does. */
function restOf(fields: object): ReactNode {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return given.length > 0 && inFull([toYaml(Object.fromEntries(given) as PlanFile).trimEnd()]);
}

export const Preview = memo(function Preview({ plan }: { plan: PlanFile }): ReactNode {
  const [shown, setShown] = useState(TASKS_AT_ONCE);
  const { name, description, tasks, repo, setup, verify, ...settings } = plan;
  const facts = {
    About: description,
    Repository: repo,
    'Set-up': inFull(setup),
    'Final checks': inFull(verify),
    Settings: restOf(settings),
  };
  return (
    <Section
      title={name ?? 'Preview'}
      aside={
        <span className="text-xs text-muted">
          {plural(tasks.length, 'task')}, the longest chain {criticalPath(plan).length}
        </span>
      }
    >
      <Card className="divide-y [&_dl]:grid-cols-[5.5rem_minmax(0,1fr)] [&_dl]:gap-x-3">
        {Object.values(facts).some(Boolean) && (
          <div className="p-4">
            <Facts facts={facts} />
          </div>
        )}
        {tasks
          .slice(0, shown)
          .map(({ id, title, prompt, command, verify, acceptance, dependsOn, agent, done, ...rest }) => (
            <div key={id} className="flex flex-col gap-2 p-4">
              <div className="flex flex-wrap items-center gap-x-2">
                <h3 className="font-medium wrap-anywhere">{taskTitle({ id, title, prompt, command })}</h3>
                <code className="mr-auto text-xs text-muted wrap-anywhere">{id}</code>
                {done && <Badge tone="good">Already done</Badge>}
              </div>
              <Facts
                facts={{
                  After: dependsOn?.join(', '),
                  Agent: agent === 'auto' ? 'Chosen when it starts' : agent,
                  Prompt: prompt && <p className="whitespace-pre-wrap">{visible(prompt)}</p>,
                  Command: inFull([command]),
                  Checks: inFull(verify),
                  Acceptance: acceptance?.length
                    ? acceptance.map((criterion, index) => <p key={index}>{visible(criterion)}</p>)
                    : undefined,
                  Settings: restOf(rest),
                }}
              />
            </div>
          ))}
        {tasks.length > shown && (
          <Button look="quiet" className="w-full" onClick={() => setShown(shown + 4 * TASKS_AT_ONCE)}>
            Show more ({plural(tasks.length - shown, 'task')} left)
          </Button>
        )}
      </Card>
    </Section>
  );
});
