import { createSetting } from '../api/store';

/** "light" or "dark". With neither, the system's. */
export const theme = createSetting('theme');

export function applyTheme(): void {
  const apply = (): void => void (document.documentElement.dataset.theme = theme.get() ?? 'system');
  theme.subscribe(apply);
  apply();
}
