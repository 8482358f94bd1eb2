import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent as lazy,
} from '@tanstack/react-router';
import { NoSuchPage, ToBoard, ToSettings, ViewFailure } from './shell/dead-ends';
import { Shell } from './shell/shell';
import { Loading } from './ui/states';

/** Any view may keep any text in the query string. */
type Search = Partial<Record<string, string>>;

const root = createRootRoute({ component: Shell, validateSearch: (search: Search): Search => search });
const atRoot = { getParentRoute: () => root };
const project = createRoute({
  ...atRoot,
  path: '/projects/$projectId',
});
const inProject = { getParentRoute: () => project };

// Not written inside `addChildren`, whose parameter would make their types `any`.
const fleetViews = [
  createRoute({ ...atRoot, path: '/', component: lazy(() => import('./home/home'), 'Home') }),
  createRoute({
    ...atRoot,
    path: '/approvals',
    component: lazy(() => import('./approvals/approvals'), 'Approvals'),
  }),
  createRoute({ ...atRoot, path: '/plans', component: lazy(() => import('./plans/plan-list'), 'PlanList') }),
  createRoute({
    ...atRoot,
    path: '/plans/new',
    component: lazy(() => import('./plans/new/new-plan'), 'NewPlan'),
  }),
  createRoute({ ...atRoot, path: '/runs', component: lazy(() => import('./runs/run-list'), 'RunList') }),
  createRoute({ ...atRoot, path: '/search', component: lazy(() => import('./runs/search'), 'Search') }),
  createRoute({ ...atRoot, path: '/runners', component: lazy(() => import('./runners/runners'), 'Runners') }),
  createRoute({
    ...atRoot,
    path: '/settings/projects',
    component: lazy(() => import('./settings/projects'), 'Projects'),
  }),
  createRoute({
    ...atRoot,
    path: '/settings/mcp-servers',
    component: lazy(() => import('./settings/mcp-servers'), 'McpServers'),
  }),
  createRoute({
    ...atRoot,
    path: '/settings/budgets',
    component: lazy(() => import('./settings/budgets'), 'Budgets'),
  }),
  createRoute({
    ...atRoot,
    path: '/settings/credentials',
    component: lazy(() => import('./settings/credentials'), 'Credentials'),
  }),
  createRoute({
    ...atRoot,
    path: '/settings/tokens',
    component: lazy(() => import('./settings/tokens'), 'Tokens'),
  }),
  createRoute({
    ...atRoot,
    path: '/settings/audit',
    component: lazy(() => import('./settings/audit'), 'Audit'),
  }),
  createRoute({
    ...atRoot,
    path: '/settings/parked',
    component: lazy(() => import('./settings/parked'), 'Parked'),
  }),
  createRoute({
    ...atRoot,
    path: '/settings',
    component: ToSettings,
  }),
  createRoute({
    ...atRoot,
    path: '/settings/webhooks',
    component: lazy(() => import('./settings/webhooks'), 'Webhooks'),
  }),
] as const;

const projectViews = [
  createRoute({
    ...inProject,
    path: '/',
    component: ToBoard,
  }),
  createRoute({
    ...inProject,
    path: 'plans/$planId',
    component: lazy(() => import('./plans/plan'), 'PlanView'),
  }),
  createRoute({
    ...inProject,
    path: 'tasks/$taskId',
    component: lazy(() => import('./tasks/task'), 'TaskView'),
  }),
  createRoute({ ...inProject, path: 'board', component: lazy(() => import('./board/board'), 'Board') }),
  createRoute({
    ...inProject,
    path: 'runs/$runId',
    component: lazy(() => import('./runs/run'), 'RunView'),
  }),
  createRoute({
    ...inProject,
    path: 'approvals/$approvalId',
    component: lazy(() => import('./approvals/approval'), 'ApprovalView'),
  }),
  createRoute({ ...inProject, path: 'team', component: lazy(() => import('./team/team'), 'Team') }),
  createRoute({
    ...inProject,
    path: 'team/$agentId',
    component: lazy(() => import('./team/agent'), 'AgentView'),
  }),
  createRoute({ ...inProject, path: 'chat', component: lazy(() => import('./chat/chat'), 'Chat') }),
  createRoute({
    ...inProject,
    path: 'discussions',
    component: lazy(() => import('./discussions/discussion-list'), 'DiscussionList'),
  }),
  createRoute({
    ...inProject,
    path: 'discussions/$discussionId',
    component: lazy(() => import('./discussions/discussion'), 'DiscussionView'),
  }),
  createRoute({
    ...inProject,
    path: 'knowledge',
    component: lazy(() => import('./knowledge/knowledge'), 'Knowledge'),
  }),
  createRoute({
    ...inProject,
    path: 'schedules',
    component: lazy(() => import('./schedules/schedules'), 'Schedules'),
  }),
  createRoute({
    ...inProject,
    path: 'triggers',
    component: lazy(() => import('./triggers/triggers'), 'Triggers'),
  }),
] as const;

const projectTree = project.addChildren(projectViews);
const routeTree = root.addChildren([...fleetViews, projectTree]);

export const router = createRouter({
  routeTree,
  basepath: '/ui',
  parseSearch: (text) => Object.fromEntries(new URLSearchParams(text)),
  stringifySearch: (search: Search) => {
    const given = Object.entries(search).flatMap(([name, value]) => (value ? [[name, value]] : []));
    return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
  },
  // Nothing of one plan or run stays on the screen for the next.
  defaultRemountDeps: ({ params }): unknown => params,
  defaultPreload: 'intent',
  defaultPendingComponent: () => <Loading />,
  defaultErrorComponent: ViewFailure,
  defaultNotFoundComponent: NoSuchPage,
});

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router;
  }
}
