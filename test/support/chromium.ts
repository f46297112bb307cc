import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { onTestFinished } from 'vitest';

const executablePath = spawnSync('sh', ['-c', 'command -v chromium || command -v chromium-browser'])
  .stdout?.toString()
  .trim();

const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

/** A real browser that reaches this machine alone. With `SCREENSHOTS=DIR`, `screenshot` saves the page there. */
export async function launchChromium() {
  if (!executablePath) throw new Error('these tests need chromium on PATH');
  const browser = await chromium.launch({ executablePath, args: QUIET });
  return {
    async open(url, options = {}) {
      const context = await browser.newContext({ viewport: { width: 900, height: 680 }, ...options });
      onTestFinished(() => context.close());
      const page = await context.newPage();
      await page.goto(String(url));
      return page;
    },
    async screenshot(page, name) {
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
    },
    stop: () => browser.close(),
  };
}
