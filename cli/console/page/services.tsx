import type { VNode } from 'preact';
import type { ServicesView, ServiceView, ToolView } from '../views/services.ts';
import { linkTo } from './parts/ask.ts';
import { Badge, Card, Diff, PageHeading, type Tone } from './parts/layout.tsx';
import { Loaded } from './parts/loaded.tsx';
import { type Column, DataTable } from './parts/table.tsx';
import { type Switchboard, SwitchedOff, useSwitches } from './switches.tsx';

const PINS: Record<ToolView['pin'], [Tone, string]> = {
  same: ['good', 'Equals its pin'],
  changed: ['bad', 'Differs from its pin'],
  new: ['warn', 'Not pinned'],
  gone: ['bad', 'Pinned, but gone'],
  dropped: ['bad', 'Not served'],
  unknown: ['plain', 'Not known'],
};

function Holders({ allow, approval }: ToolView): VNode {
  // A list that only narrows the one before it says everything.
  const lists = allow.filter((holders, at) => !allow[at + 1]?.every((holder) => holders.includes(holder)));
  return (
    <span class="badges">
      {lists.map((holders, at) => [
        at > 0 && <small>if also</small>,
        holders.map((holder) => <Badge key={holder}>{holder}</Badge>),
      ])}
      {approval && (
        <small>
          {approval === 'caller' || !approval.by
            ? 'with their own approval'
            : `if approved by ${approval.by.join(' or ')}`}
        </small>
      )}
    </span>
  );
}

function Faults({ faults }: { faults: string[] }): VNode {
  return (
    <>
      {faults.map((fault) => (
        <p key={fault} class="notice warn">
          {fault}
        </p>
      ))}
    </>
  );
}

function Service({
  name: service,
  kind,
  url,
  faults,
  tools,
  button,
}: ServiceView & Pick<Switchboard, 'button'>): VNode {
  const summary = ({ name, writes, off, description, rules = [], lines, verdict }: ToolView): VNode => (
    <>
      <a href={linkTo('audit', { service, tool: name })}>{name}</a> {writes && <Badge tone="warn">writes</Badge>}{' '}
      {off && <Badge tone="bad">switched off</Badge>}
      <small class="clamped">{description}</small>
      {rules.map((rule) => (
        <small key={rule.require}>Rule: {rule.message}</small>
      ))}
      {lines.length > 0 && <Diff lines={lines} />}
      {verdict.length > 0 && <p class="notice bad">The scrubber drops it: {verdict.join('; ')}</p>}
    </>
  );
  const columns: Column<ToolView>[] = [
    { title: 'Tool', kind: 'main', cell: summary },
    { title: 'Who may call it', cell: (tool) => <Holders {...tool} /> },
    { title: 'Pin', cell: ({ pin }) => <Badge tone={PINS[pin][0]}>{PINS[pin][1]}</Badge> },
    { title: 'Switch', kind: 'actions', cell: ({ name }) => button(`${service}/${name}`) },
  ];
  return (
    <Card title={service} about={kind ? `${kind} · ${url}` : url} action={button(service, service)}>
      <Faults faults={faults} />
      {tools.length > 0 && <DataTable columns={columns} rows={tools} />}
    </Card>
  );
}

function Due({ due }: Pick<ServicesView, 'due'>): VNode {
  return (
    <div class="notice warn">
      <strong>{STACK.stage ? 'A deploy is due.' : 'A restart is due.'}</strong> The stack serves what is shown below,
      but this folder's files have changed:
      <ul>
        {due.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </div>
  );
}

function Services({ url, faults, due, switches, services, reload }: ServicesView & { reload(): void }): VNode {
  const { button, dialog } = useSwitches(switches, reload);
  return (
    <>
      <Faults faults={faults} />
      {due.length > 0 && <Due due={due} />}
      {url && (
        <p class="notice plain">
          One URL serves them all: <code>{url}</code>
        </p>
      )}
      <SwitchedOff {...{ switches, button }} />
      {services.map((service) => (
        <Service key={service.name} {...service} button={button} />
      ))}
      {dialog}
    </>
  );
}

export function ServicesPage(): VNode {
  return (
    <>
      <PageHeading title="Services" about="Each tool that the stack serves now, compared with the pin that it holds." />
      <Loaded<ServicesView> from="services">{(view, reload) => <Services {...view} reload={reload} />}</Loaded>
    </>
  );
}
