import { fakeBrowser } from '../support/browser.ts';

/** Opens a page of ours in `browser`, signing in as `account` if it is asked to. */
export async function openPage(url, { account, browser = fakeBrowser() } = {}) {
  let page = await browser.request(url);
  for (let hop = 0; hop < 10 && (page.next || page.url.pathname.startsWith('/interaction/')); hop++) {
    page = await (page.next ? browser.request(page.next) : browser.request(page.url, { account }));
  }
  const proof = /name="proof" value="([^"]+)"/.exec(page.text)?.[1];
  return { ...page, browser, proof, title: /<h1>(.*?)<\/h1>/.exec(page.text)?.[1] };
}

/** Does with an approval's link what a person would, and gives the page that they end on. */
export async function decideAt(url, { decision = 'approve', ...who } = {}) {
  const page = await openPage(url, who);
  if (!page.text.includes(`value="${decision}"`)) return page;
  await page.browser.request(url, { proof: page.proof, decision });
  return openPage(url, { browser: page.browser });
}
