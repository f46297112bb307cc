/** A browser without a screen: it keeps cookies, follows redirects and answers our forms. */
export function fakeBrowser() {
  const cookies = new Map();
  const visited = [];

  async function request(url, form, headers = {}) {
    const sent = [...cookies.values()].filter(({ path }) => new URL(url).pathname.startsWith(path));
    const response = await fetch(url, {
      redirect: 'manual',
      headers: { accept: 'text/html', cookie: sent.map(({ pair }) => pair).join('; '), ...headers },
      ...(form && { method: 'POST', body: new URLSearchParams(form) }),
    });
    for (const line of response.headers.getSetCookie()) {
      const [pair] = line.split(';');
      const path = /; path=([^;]*)/i.exec(line)?.[1] ?? '/';
      cookies.set(`${path} ${pair.split('=')[0]}`, { pair, path });
    }
    const location = response.headers.get('location');
    visited.push(String(url));
    const { status } = response;
    return {
      url: new URL(url),
      status,
      headers: response.headers,
      text: await response.text(),
      next: location && new URL(location, url),
    };
  }

  /**
   * From an authorization URL to the assistant's redirect, or to the first page that refuses, or to the address that
   * `stopAt` picks. It gives that address as `url`, with the page if there is one.
   */
  async function follow(start, { account, decision = 'allow', stopAt = () => false } = {}) {
    const back = new URL(start).searchParams.get('redirect_uri');
    let url = new URL(start);
    for (let hop = 0; hop < 12; hop++) {
      // An assistant's address is never opened: it may be anywhere.
      if (url.hostname !== '127.0.0.1' || (back && url.href.startsWith(back)) || stopAt(url)) return { url };
      let page = await request(url);
      if (page.status === 200 && /"(decision|account)"/.test(page.text))
        page = await request(url, page.text.includes('"decision"') ? { decision } : { account });
      if (!page.next) return page;
      url = page.next;
    }
    throw new Error('too many redirects');
  }

  return { request, follow, visited };
}
