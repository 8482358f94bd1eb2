import './strict-csp';
import './styles.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { RouterProvider } from '@tanstack/react-router';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { queryClient } from './api/queries';
import { signInFromLink } from './api/session';
import { router } from './router';
import { applyTheme } from './shell/theme';

applyTheme();
// A link that is pasted into a tab of the dashboard changes only the fragment.
window.addEventListener('hashchange', () => void signInFromLink());

void signInFromLink().then(() =>
  createRoot(document.getElementById('root') as HTMLElement).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <RouterProvider router={router} />
      </QueryClientProvider>
    </StrictMode>,
  ),
);
