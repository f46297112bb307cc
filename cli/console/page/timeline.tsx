import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { linkTo, readQuery } from './parts/ask.ts';
import { Card, PageHeading } from './parts/layout.tsx';
import { Loaded } from './parts/loaded.tsx';

const FIELDS = [
  ['since', 'Since', '24h, today or a time'],
  ['until', 'Until', 'Now, unless given'],
  ['principal', 'Principal', 'A name, or person:SUBJECT'],
] as const;

function Markdown({ text }: { text: string }): VNode {
  const [told, tell] = useState('');
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(text).then(
      () => tell('Copied.'),
      () => tell('The browser refused: select the text, and copy it.'),
    );
  const action = (
    <span>
      <small role="status">{told}</small>{' '}
      <button type="button" onClick={copy}>
        Copy
      </button>
    </span>
  );
  return (
    <Card title="Markdown" action={action}>
      <pre class="markdown">{text}</pre>
    </Card>
  );
}

export function TimelinePage(): VNode {
  const query = readQuery();
  return (
    <>
      <PageHeading title="Timeline" about="What was read, looked at and changed, oldest first, for a post-mortem." />
      <form class="card filters" aria-label="Filters" autocomplete="off">
        {FIELDS.map(([name, label, example]) => (
          <label key={name}>
            {label}
            <input name={name} defaultValue={query[name]} placeholder={example} spellcheck={false} />
          </label>
        ))}
        <div>
          <button type="submit" class="primary">
            Show
          </button>
        </div>
      </form>
      <Loaded<string> from={linkTo('timeline', query)}>{(text) => <Markdown text={text} />}</Loaded>
    </>
  );
}
