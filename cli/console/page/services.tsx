import type { VNode } from 'preact';
import type { PinsView } from '../views/pins.ts';
import type { ServicesView, ServiceView, ToolView } from '../views/services.ts';
import { linkTo } from './parts/ask.ts';
import { Badge, Card, Diff, PageHeading, type Tone } from './parts/layout.tsx';
import { Loaded, useAnswer } from './parts/loaded.tsx';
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

function Service({ name: service, kind, url, tools, button }: ServiceView & Pick<Switchboard, 'button'>): VNode {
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
      {tools.length > 0 && <DataTable columns={columns} rows={tools} />}
    </Card>
  );
}

function InFolder({ inFolder }: Pick<PinsView, 'inFolder'>): VNode {
  return (
    <div class="notice warn">
      <strong>This folder's config gives other tools than the stack serves.</strong> To serve them, run "notes-mcp lock"
      and {STACK.stage ? 'deploy' : 'let the stack reload'}.
      <ul>
        {inFolder.map(({ subject, pin, lines }) => (
          <li key={subject}>
            {subject} is {pin} {lines.length > 0 && <Diff lines={lines} />}
          </li>
        ))}
      </ul>
    </div>
  );
}

/** The comparisons come when they come. They stand below the switches, which then stay where they were. */
function Services({ url, faults, switches, services, reload }: ServicesView & { reload(): void }): VNode {
  const { button, dialog } = useSwitches(switches, reload);
  const { line } = useAnswer<PinsView>('pins');
  const pins = line && 'value' in line ? line.value : undefined;
  const compared = ({ name, tools }: ServiceView): ToolView[] =>
    tools.map((tool) => ({ ...tool, ...(tool.pin === 'unknown' && pins?.remote[`${name}/${tool.name}`]) }));
  return (
    <>
      <SwitchedOff {...{ switches, button }} />
      <Faults faults={[...faults, ...(pins?.faults ?? [])]} />
      {pins && pins.inFolder.length > 0 && <InFolder {...pins} />}
      {url && (
        <p class="notice plain">
          One URL serves them all: <code>{url}</code>
        </p>
      )}
      {services.map((service) => (
        <Service key={service.name} {...service} tools={compared(service)} button={button} />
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
