import type { ReactNode } from 'react';
import { useSearchParam } from '../api/url';
import { Page } from '../ui/page';
import { useTabs } from '../ui/tabs';
import { Documents } from './documents';
import { Entities } from './entities';
import { Reader } from './reader';
import { SharedText } from './shared-text';

const VIEWS = { text: SharedText, documents: Documents, graph: Entities };

export function Knowledge(): ReactNode {
  const [tab, tabs] = useTabs('tab', { text: 'Shared text', documents: 'Documents', graph: 'Graph' });
  const [name] = useSearchParam('document');
  const View = VIEWS[tab];
  return (
    <Page title="Knowledge" toolbar={tabs}>
      <View />
      {name && <Reader name={name} />}
    </Page>
  );
}
