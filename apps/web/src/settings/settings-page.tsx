import type { ReactNode } from 'react';
import { Page } from '../ui/page';
import { LinkTabs } from '../ui/tabs';

const TABS = [
  { label: 'Projects', link: { to: '/settings/projects' } },
  { label: 'MCP servers', link: { to: '/settings/mcp-servers' } },
  { label: 'Budgets', link: { to: '/settings/budgets' } },
  { label: 'Credentials', link: { to: '/settings/credentials' } },
  { label: 'Tokens', link: { to: '/settings/tokens' } },
  { label: 'Webhooks', link: { to: '/settings/webhooks' } },
  { label: 'Audit log', link: { to: '/settings/audit' } },
  { label: 'Parked messages', link: { to: '/settings/parked' } },
] as const;

interface Props {
  title: (typeof TABS)[number]['label'];
  actions?: ReactNode;
  children: ReactNode;
}

function showCurrentTab(bar: HTMLElement | null): void {
  bar?.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
}

export function SettingsPage({ title, actions, children }: Props): ReactNode {
  return (
    <Page
      title={title}
      trail={[{ label: 'Settings', link: { to: '/settings' } }]}
      actions={actions}
      toolbar={
        <div ref={showCurrentTab} className="min-w-0">
          <LinkTabs label="Settings" tabs={[...TABS]} />
        </div>
      }
    >
      {children}
    </Page>
  );
}
