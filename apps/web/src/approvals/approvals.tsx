import type { ReactNode } from 'react';
import { Page } from '../ui/page';
import { useProjectChoice } from '../ui/project-choice';
import { useProjectFilter } from '../ui/project-filter';
import { useTabs } from '../ui/tabs';
import { Grants } from './grants';
import { OpenApprovals } from './open-approvals';
import { PastApprovals } from './past-approvals';

export function Approvals(): ReactNode {
  const [tab, tabs] = useTabs('tab', { open: 'Open', past: 'Past', grants: 'Grants' });
  const [projectId, filter] = useProjectFilter();
  const [grantsOf, choice] = useProjectChoice();
  return (
    <Page
      title="Approvals"
      actions={<div className="max-sm:*:max-w-40">{tab === 'grants' ? choice : filter}</div>}
      toolbar={tabs}
    >
      {tab === 'open' && <OpenApprovals key={projectId} projectId={projectId} />}
      {tab === 'past' && <PastApprovals projectId={projectId} />}
      {tab === 'grants' && <Grants projectId={grantsOf} />}
    </Page>
  );
}
