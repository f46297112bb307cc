import { render, type VNode } from 'preact';
import { ApprovalsPage } from './approvals.tsx';
import { AuditPage } from './audit.tsx';
import { CallersPage } from './callers.tsx';
import { GapsPage } from './gaps.tsx';
import { OverviewPage } from './overview.tsx';
import { Empty, PageHeading } from './parts/layout.tsx';
import { useStack } from './parts/stack.tsx';
import { showInvisibleCharacters } from './parts/visible.ts';
import { ServicesPage } from './services.tsx';
import { SourcesPage } from './sources.tsx';
import { TimelinePage } from './timeline.tsx';
import './styles/frame.css';
import './styles/cards.css';
import './styles/controls.css';
import './styles/dialog.css';
import './styles/overview.css';
import './styles/table.css';

/** Links load a page anew, so the browser itself looks after history, focus and the URL. */
const PAGES = [
  { path: '', name: 'Overview', Page: OverviewPage, icon: 'M5 20v-8M12 20V4M19 20V9' },
  { path: 'gaps', name: 'Gaps', Page: GapsPage, icon: 'M4 11a7 7 0 1 0 14 0a7 7 0 1 0-14 0M16 16l5 5M8.5 11h5' },
  { path: 'audit', name: 'Audit', Page: AuditPage, icon: 'M9 6h11M9 12h11M9 18h11M4 6h.5M4 12h.5M4 18h.5' },
  { path: 'timeline', name: 'Timeline', Page: TimelinePage, icon: 'M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0M12 7v5l3 3' },
  { path: 'approvals', name: 'Approvals', Page: ApprovalsPage, icon: 'M4 13l5 5L20 7' },
  { path: 'callers', name: 'Callers', Page: CallersPage, icon: 'M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M4 21c1-7 15-7 16 0' },
  { path: 'sources', name: 'Sources', Page: SourcesPage, icon: 'M3 6h6l2 3h10v10H3z' },
  { path: 'services', name: 'Services', Page: ServicesPage, icon: 'M4 4h16v6H4zM4 14h16v6H4zM8 7h.5M8 17h.5' },
];

function NoSuchPage(): VNode {
  return (
    <>
      <PageHeading title="Not found" />
      <Empty title="The console has no such page">Choose one from the menu.</Empty>
    </>
  );
}

const current = PAGES.find(({ path }) => path === location.pathname.split('/')[2]);

function Console(): VNode {
  const Page = current?.Page ?? NoSuchPage;
  const { url } = useStack();
  return (
    <>
      <header class="side">
        <a class="skip button" href="#page">
          Skip to the page
        </a>
        <p class="brand">
          <img src="logo.svg" alt="" width="28" height="28" /> notes-mcp
        </p>
        <nav aria-label="Pages">
          {PAGES.map((page) => (
            <a key={page.name} href={`./${page.path}`} aria-current={page === current ? 'page' : undefined}>
              <svg viewBox="0 0 24 24" aria-hidden="true">
                <path d={page.icon} />
              </svg>
              {page.name}
            </a>
          ))}
        </nav>
        <p class="stack">
          <strong>{STACK.stage ? `Stage ${STACK.stage}` : 'Local stack'}</strong>
          <small>{url && new URL(url).host}</small>
        </p>
      </header>
      <main id="page" tabIndex={-1}>
        <Page />
      </main>
    </>
  );
}

document.title = `${current?.name ?? 'Not found'} · ${STACK.stage ?? 'local'} · notes-mcp`;
showInvisibleCharacters();
render(<Console />, document.body);
