import { messageOf } from '@muster/contracts';
import { Bell, BellOff, LogOut, Monitor, Moon, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries';
import { pageKey, signOut } from '../api/session';
import { useStore } from '../api/store';
import { Button } from '../ui/button';
import { toast } from '../ui/toasts';
import { notifications, toggleNotifications } from './notifications';
import { theme } from './theme';

const THEMES = [
  { value: null, icon: Monitor },
  { value: 'light', icon: Sun },
  { value: 'dark', icon: Moon },
] as const;

export function Account(): ReactNode {
  const caller = useApi('getCaller', {}).data;
  const notifies = useStore(notifications) !== null;
  const chosen = useStore(theme);
  const at = THEMES.findIndex(({ value }) => value === chosen);
  const next = THEMES[(at + 1) % THEMES.length]?.value ?? null;
  return (
    <div className="mt-auto flex items-center border-t pt-2.5 pl-2">
      <div className="min-w-0 flex-1 leading-4">
        <p className="truncate font-medium">{caller?.name}</p>
        {caller?.role !== caller?.name && <p className="text-xs text-muted">{caller?.role}</p>}
      </div>
      <Button
        look="quiet"
        icon={notifies ? Bell : BellOff}
        label={notifies ? 'Turn notifications off' : 'Notify me when something needs me'}
        onClick={() => void toggleNotifications()}
      />
      <Button
        look="quiet"
        icon={THEMES[at]?.icon ?? Monitor}
        label={`Switch to the ${next ?? "system's"} theme`}
        onClick={() => theme.set(next)}
      />
      {pageKey.get() && (
        <Button
          look="quiet"
          icon={LogOut}
          label="Sign out"
          onClick={() => void signOut().catch((error: unknown) => toast(messageOf(error), 'bad'))}
        />
      )}
    </div>
  );
}
