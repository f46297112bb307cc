import { type ComponentChildren, Fragment, type VNode } from 'preact';

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** `main` takes the room that is left. The heading of `actions` is for screen readers alone. */
  kind?: 'main' | 'number' | 'actions';
}

/** In a narrow window each row becomes a block, and its cells show their `data-label`. */
export function DataTable<Row>({ columns, rows }: { columns: Column<Row>[]; rows: readonly Row[] }): VNode {
  return (
    <table>
      <thead>
        <tr>
          {columns.map(({ title, kind }) => (
            <th key={title} scope="col" class={kind}>
              <span class={kind === 'actions' ? 'unseen' : undefined}>{title}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, at) => (
          <tr key={at}>
            {columns.map(({ title, kind, cell }) => (
              <td key={title} class={kind} data-label={title}>
                <div>{cell(row)}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** Every field of an object, whole, each beside its name. */
export function FieldList({ of: value }: { of: unknown }): VNode {
  const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
  const fields = Object.entries(isObject ? value : { value }).filter(([, field]) => field !== undefined);
  if (fields.length === 0) return <small>None</small>;
  return (
    <dl class="fields">
      {fields.map(([name, field]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{typeof field === 'string' && field ? field : JSON.stringify(field, null, 2)}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
