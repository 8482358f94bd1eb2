import type { MusterClient } from '@muster/client';
import { readFileSync } from 'node:fs';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import which from 'which';

const CHROMIUMS = ['chromium', 'chromium-browser', 'google-chrome'];
const WAIT_MS = 30_000;

export interface Tab {
  page: Page;
  /** Uncaught errors, and what the content security policy refused. */
  errors: string[];
  /** Goes to a path under /ui. */
  visit(path: string): Promise<void>;
  /** Waits until nothing is loading, and gives axe's serious and critical findings. */
  violations(): Promise<string[]>;
}

export async function launchChromium(): Promise<Browser> {
  const executablePath = CHROMIUMS.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error("The dashboard's tests need chromium on the PATH.");
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

interface Violation {
  id: string;
  impact: string;
  nodes: { html: string }[];
}

/** A browser profile of its own, signed in by a link as the client's token. */
export async function openDashboard(
  browser: Browser,
  client: MusterClient,
  options: BrowserContextOptions = {},
): Promise<Tab> {
  const context = await browser.newContext({
    viewport: { width: 1360, height: 860 },
    reducedMotion: 'reduce',
    ...options,
  });
  context.setDefaultTimeout(WAIT_MS);
  const page = await context.newPage();
  const errors: string[] = [];
  page.on('pageerror', ({ message }) => errors.push(message));
  page.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
      errors.push(message.text());
  });
  const { url } = client.connection;
  await page.goto(url + (await client.createSignInLink()).path);
  await page.locator('#main').waitFor();
  return {
    page,
    errors,
    visit: async (path) => void (await page.goto(`${url}/ui${path}`)),
    violations: async () => {
      await page.locator('h1').first().waitFor({ state: 'attached' });
      await page.locator('[aria-label=Loading]').first().waitFor({ state: 'detached' });
      if (!(await page.evaluate('"axe" in window')))
        await page.evaluate(readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8'));
      const { violations } = await page.evaluate<{ violations: Violation[] }>(
        'axe.run({ resultTypes: ["violations"] })',
      );
      return violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`);
    },
  };
}
