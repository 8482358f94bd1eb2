import { hasErrorCode } from '@muster/contracts';
import { Outlet, useLocation } from '@tanstack/react-router';
import { Menu, Search } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useEffect, useState } from 'react';
import { followFeed, isConnected, useFeed } from '../api/feed';
import { useApi } from '../api/queries';
import { refreshAfter } from '../api/refresh';
import { useStore } from '../api/store';
import { ActionButton } from '../ui/action-button';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Loaded, Notice } from '../ui/states';
import { Toasts } from '../ui/toasts';
import { useNotifications } from './notifications';
import { useShortcuts } from './shortcuts';
import { Brand, Sidebar } from './sidebar';
import { SignIn } from './sign-in';

const Palette = lazy(async () => ({ default: (await import('./palette')).Palette }));

function Banner(): ReactNode {
  const isLive = useStore(isConnected);
  const isPaused = useApi('getFleetHold', {}).data?.paused;
  if (isLive && !isPaused) return null;
  const resume = (
    <ActionButton operation="resumeFleet" input={{}} done="The fleet goes on.">
      Resume
    </ActionButton>
  );
  return (
    <div className="border-b bg-warn-soft md:px-3">
      <Notice tone="warn" action={isLive && resume}>
        {isLive
          ? 'The whole fleet is paused.'
          : 'The connection to Muster is lost. This page catches up when it is back.'}
      </Notice>
    </div>
  );
}

function SignedIn(): ReactNode {
  const { href } = useLocation();
  const [isSearching, setIsSearching] = useState(false);
  // Any link that is followed closes it.
  const [menuOpenedAt, setMenuOpenedAt] = useState<string>();
  if (menuOpenedAt !== undefined && menuOpenedAt !== href) setMenuOpenedAt(undefined);
  const search = (): void => setIsSearching(true);
  useShortcuts(search);
  useNotifications();
  useFeed((event) => refreshAfter(event));
  useEffect(() => {
    const leaving = new AbortController();
    followFeed(leaving.signal, refreshAfter);
    return () => leaving.abort();
  }, []);

  return (
    <div className="flex h-dvh max-md:flex-col">
      <a href="#main" className="fixed top-2 left-2 z-50 rounded-md bg-raised p-2 not-focus:sr-only">
        Skip to the content
      </a>
      <div className="w-56 shrink-0 border-r max-md:hidden">
        <Sidebar onSearch={search} />
      </div>
      <nav
        aria-label="Top"
        className="flex shrink-0 items-center justify-between border-b bg-sunken p-1 md:hidden"
      >
        <Button look="quiet" icon={Menu} label="Menu" onClick={() => setMenuOpenedAt(href)} />
        <Brand />
        <Button look="quiet" icon={Search} label="Search" onClick={search} />
      </nav>
      <main id="main" tabIndex={-1} className="flex min-h-0 min-w-0 flex-1 flex-col outline-none">
        <Banner />
        <Outlet />
      </main>
      {menuOpenedAt !== undefined && (
        <Dialog title="Menu" place="left" isBare onClose={() => setMenuOpenedAt(undefined)}>
          <Sidebar onSearch={search} />
        </Dialog>
      )}
      <Suspense>{isSearching && <Palette onClose={() => setIsSearching(false)} />}</Suspense>
      <Toasts />
    </div>
  );
}

export function Shell(): ReactNode {
  const caller = useApi('getCaller', {});
  // Each new try clears the error for a moment, which must not clear the sign-in form too.
  const [isRefused, setIsRefused] = useState(false);
  const isRefusedNow = hasErrorCode(caller.error, 'unauthorized') || (isRefused && caller.isPending);
  if (isRefusedNow !== isRefused) setIsRefused(isRefusedNow);
  return isRefusedNow ? <SignIn /> : <Loaded query={caller}>{() => <SignedIn />}</Loaded>;
}
