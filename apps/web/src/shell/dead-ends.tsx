import { messageOf } from '@muster/contracts';
import { type ErrorComponentProps, Link, Navigate } from '@tanstack/react-router';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { useProjectId } from '../api/url';
import { buttonClasses } from '../ui/button';
import { Page } from '../ui/page';
import { Empty, Failure } from '../ui/states';

export function NoSuchPage(): ReactNode {
  return (
    <Page title="Not found">
      <Empty
        icon={SearchX}
        title="There is no such page"
        action={
          <Link to="/" className={buttonClasses()}>
            Go home
          </Link>
        }
      >
        The link may be mistyped, or from another version of Muster.
      </Empty>
    </Page>
  );
}

/** Loading the page again also mends the usual cause: a newer release has other files than this page knows. */
export function ViewFailure({ error }: ErrorComponentProps): ReactNode {
  return (
    <Page title="Error">
      <Failure error={new Error(messageOf(error))} onRetry={() => location.reload()} />
    </Page>
  );
}

export function ToSettings(): ReactNode {
  return <Navigate to="/settings/projects" replace />;
}

export function ToBoard(): ReactNode {
  return <Navigate to="/projects/$projectId/board" params={{ projectId: useProjectId() }} replace />;
}
