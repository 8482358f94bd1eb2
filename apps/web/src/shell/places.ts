import type { Project } from '@muster/contracts';
import { type LinkProps, useParams } from '@tanstack/react-router';
import {
  BookOpen,
  CalendarClock,
  House,
  type LucideIcon,
  MessageSquare,
  Scale,
  Server,
  Settings,
  ShieldCheck,
  SquareKanban,
  SquareTerminal,
  Users,
  Workflow,
  Zap,
} from 'lucide-react';
import { useEffect } from 'react';
import { useAll } from '../api/queries';
import { createSetting, useStore } from '../api/store';

export interface Place {
  label: string;
  icon: LucideIcon;
  link: LinkProps;
  /** Pressed after G. */
  key: string;
}

export const FLEET_PLACES: Place[] = [
  {
    label: 'Home',
    icon: House,
    key: 'h',
    link: { to: '/', activeOptions: { exact: true, includeSearch: false } },
  },
  { label: 'Approvals', icon: ShieldCheck, key: 'a', link: { to: '/approvals' } },
  { label: 'Plans', icon: Workflow, key: 'p', link: { to: '/plans' } },
  { label: 'Runs', icon: SquareTerminal, key: 'r', link: { to: '/runs' } },
  { label: 'Runners', icon: Server, key: 'n', link: { to: '/runners' } },
  { label: 'Settings', icon: Settings, key: ',', link: { to: '/settings' } },
];

export function placesIn(projectId: string | undefined): Place[] {
  if (!projectId) return [];
  const params = { projectId };
  return [
    { label: 'Board', icon: SquareKanban, key: 'b', link: { to: '/projects/$projectId/board', params } },
    { label: 'Team', icon: Users, key: 't', link: { to: '/projects/$projectId/team', params } },
    { label: 'Chat', icon: MessageSquare, key: 'c', link: { to: '/projects/$projectId/chat', params } },
    { label: 'Discussions', icon: Scale, key: 'd', link: { to: '/projects/$projectId/discussions', params } },
    { label: 'Knowledge', icon: BookOpen, key: 'k', link: { to: '/projects/$projectId/knowledge', params } },
    {
      label: 'Schedules',
      icon: CalendarClock,
      key: 's',
      link: { to: '/projects/$projectId/schedules', params },
    },
    { label: 'Triggers', icon: Zap, key: 'i', link: { to: '/projects/$projectId/triggers', params } },
  ];
}

const lastProject = createSetting('project');

/** That of the URL, or else the last one visited, or else the newest. */
export function useCurrentProject(): Project | undefined {
  const { projectId } = useParams({ strict: false });
  const wanted = useStore(lastProject);
  const projects = useAll('listProjects', {}).data;
  useEffect(() => {
    if (projectId) lastProject.set(projectId);
  }, [projectId]);
  return projects?.find(({ id }) => id === (projectId ?? wanted)) ?? projects?.at(-1);
}
