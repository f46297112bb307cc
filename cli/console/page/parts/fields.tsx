import { Fragment, type VNode } from 'preact';

/** Every field of an object, whole, each beside its name. */
export function Fields({ of: value }: { of: unknown }): VNode {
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
