import { fakeBrowser } from '../support/browser.ts';

/** What a person reads in this markup. */
export const wordsOf = (markup) =>
  markup
    .replace(/<(style|title)>.*?<\/\1>|<\/?(?:bdi|mark|q)>/gs, '')
    .replace(/(?:\s*<[^>]+>)+\s*/g, ' ')
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
    .trim();

/** Opens a page of ours in `browser`, signing in as `account` if it is asked to. */
export async function openPage(url, { account, browser = fakeBrowser() } = {}) {
  let page = await browser.request(url);
  for (let hop = 0; hop < 10 && (page.next || page.url.pathname.startsWith('/interaction/')); hop++) {
    page = await (page.next ? browser.request(page.next) : browser.request(page.url, { account }));
  }
  const proof = /name="proof" value="([^"]+)"/.exec(page.text)?.[1];
  return { ...page, browser, proof, title: /<h1>(.*?)<\/h1>/.exec(page.text)?.[1], words: wordsOf(page.text) };
}

/** Does with an approval's link what a person would, and gives the page that they end on. */
export async function decideAt(url, { decision = 'approve', reason = '', ...who } = {}) {
  const page = await openPage(url, who);
  if (!page.text.includes(`value="${decision}"`)) return page;
  await page.browser.request(page.url, { proof: page.proof, decision, reason });
  return openPage(url, { browser: page.browser });
}
