import { HOLD_CAUSE_IN_WORDS } from '@muster/contracts';
import type { ReactNode } from 'react';
import { useAll, useApi } from '../api/queries';
import { ActionButton } from '../ui/action-button';
import { plural } from '../ui/numbers';
import { Card, Section } from '../ui/page';
import { Badge } from '../ui/status';
import { When } from '../ui/time';

export function Holds(): ReactNode {
  // Projects share logins, so a token that is limited to some is shown none.
  const reachesAll = useApi('getCaller', {}).data?.projects === null;
  const holds = useAll('listHolds', reachesAll ? {} : undefined).data ?? [];
  if (holds.length === 0) return null;
  return (
    <Section title="Held logins">
      <Card className="divide-y">
        {holds.map(({ id, login, cause, message, since, resumesAt, waitingRuns }) => (
          <div key={id} className="flex flex-wrap items-center gap-3 p-4">
            <div className="flex min-w-0 flex-1 basis-72 flex-col gap-1 wrap-anywhere">
              <p className="font-medium">
                {login} {HOLD_CAUSE_IN_WORDS[cause]}
              </p>
              <p className="text-muted">{message}</p>
              <p className="text-xs text-muted">
                Began <When at={since} /> · {plural(waitingRuns, 'run')} waiting
              </p>
            </div>
            {resumesAt ? (
              <Badge tone="warn">
                Resumes <When at={resumesAt} />
              </Badge>
            ) : (
              <Badge tone="bad">Put it right, then release</Badge>
            )}
            <ActionButton operation="releaseHold" input={{ holdId: id }} done="The login is tried again.">
              Release
            </ActionButton>
          </div>
        ))}
      </Card>
    </Section>
  );
}
