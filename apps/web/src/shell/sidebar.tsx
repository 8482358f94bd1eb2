import { HUMAN } from '@muster/contracts';
import { Link, useLocation, useNavigate } from '@tanstack/react-router';
import { ChevronsUpDown, Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAll, useApi } from '../api/queries';
import { Badge } from '../ui/status';
import { Account } from './account';
import logo from './logo.svg';
import { FLEET_PLACES, type Place, placesIn, useCurrentProject } from './places';

const ROW = 'flex h-8 w-full items-center gap-2.5 rounded-md px-2 hover:bg-hover pointer-coarse:h-11';
const MAX_COUNTED = 99;

function Waiting(): ReactNode {
  const page = useApi('searchApprovals', { approver: HUMAN, limit: MAX_COUNTED }).data;
  return page?.items[0] && <Badge tone="warn">{`${page.items.length}${page.nextCursor ? '+' : ''}`}</Badge>;
}

function PlaceLink({ label, icon: Icon, link }: Omit<Place, 'key'>): ReactNode {
  // One plan, run or approval is under its project's path, and belongs to the list of them all.
  const isAbove = useLocation({
    select: ({ pathname }) => /\/projects\/[^/]+(\/\w+)\//.exec(pathname)?.[1] === link.to,
  });
  return (
    <Link
      {...link}
      aria-current={isAbove || undefined}
      className={`${ROW} font-medium text-muted aria-[current]:bg-hover aria-[current]:text-ink`}
    >
      <Icon aria-hidden className="size-4" />
      <span className="flex-1">{label}</span>
      {link.to === '/approvals' && <Waiting />}
    </Link>
  );
}

function ProjectPlaces(): ReactNode {
  const project = useCurrentProject();
  const projects = useAll('listProjects', {}).data ?? [];
  const navigate = useNavigate();
  if (!project) return null;
  return (
    <div className="relative flex flex-col gap-px border-t pt-3">
      <select
        aria-label="Current project"
        value={project.id}
        onChange={({ target }) =>
          void navigate({ to: '/projects/$projectId/board', params: { projectId: target.value } })
        }
        className={`${ROW} cursor-pointer appearance-none truncate bg-sunken pr-7 font-semibold`}
      >
        {projects.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
      <ChevronsUpDown
        aria-hidden
        className="pointer-events-none absolute top-5.5 right-2 size-3.5 text-muted pointer-coarse:top-7"
      />
      {placesIn(project.id).map(({ key, ...place }) => (
        <PlaceLink key={key} {...place} />
      ))}
    </div>
  );
}

export function Brand(): ReactNode {
  return (
    <Link to="/" className="flex items-center gap-2 px-2 text-[0.9375rem] font-semibold">
      <img src={logo} alt="" className="size-5" />
      Muster
    </Link>
  );
}

export function Sidebar({ onSearch }: { onSearch: () => void }): ReactNode {
  return (
    <nav aria-label="Main" className="flex h-full flex-col gap-3 overflow-auto bg-sunken p-2.5 pt-4">
      <Brand />
      <button type="button" onClick={onSearch} className={`${ROW} mt-1 shrink-0 border bg-raised text-muted`}>
        <Search aria-hidden className="size-3.5" />
        <span className="flex-1 text-left">Search</span>
        <kbd className="font-sans text-xs pointer-coarse:hidden">
          {navigator.userAgent.includes('Mac') ? '⌘K' : 'Ctrl K'}
        </kbd>
      </button>
      <div className="flex flex-col gap-px">
        {FLEET_PLACES.map(({ key, ...place }) => (
          <PlaceLink key={key} {...place} />
        ))}
      </div>
      <ProjectPlaces />
      <Account />
    </nav>
  );
}
