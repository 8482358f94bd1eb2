import { Link } from '@tanstack/react-router';
import { Plus, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries';
import { useSearchParam } from '../api/url';
import { buttonClasses } from '../ui/button';
import { Page } from '../ui/page';
import { useProjectFilter } from '../ui/project-filter';
import { Empty, Loaded } from '../ui/states';
import { FleetHealth } from './fleet-health';
import { NeedsMe } from './needs-me';
import { RunningPlans } from './running-plans';
import { Trends } from './trends';

function NewPlan(): ReactNode {
  const [project] = useSearchParam('project');
  return (
    <Link to="/plans/new" search={{ project }} className={buttonClasses('primary')}>
      <Plus aria-hidden className="size-3.5" />
      New plan
    </Link>
  );
}

export function Home(): ReactNode {
  const [projectId, filter] = useProjectFilter();
  const projects = useApi('listProjects', { limit: 1 });
  return (
    <Page
      title="Home"
      actions={
        <>
          {filter}
          <NewPlan />
        </>
      }
    >
      <Loaded query={projects}>
        {({ items }) =>
          items.length === 0 ? (
            <>
              <Empty
                icon={Workflow}
                title="Hand Muster its first piece of work"
                action={<NewPlan />}
                command={'muster do "add a health check" --repo .'}
              >
                Describe a change in a sentence, or drop in a plan file. Agents carry it out, and you get back
                one checked branch.
              </Empty>
              <FleetHealth />
            </>
          ) : (
            <>
              <NeedsMe projectId={projectId} />
              <FleetHealth projectId={projectId} />
              <RunningPlans projectId={projectId} />
              <Trends projectId={projectId} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
