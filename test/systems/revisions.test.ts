import { expect, test } from 'vitest';
import { createRedactor } from '../../lib/safety/redact/redactor.ts';
import { differences } from '../../lib/systems/kubernetes/revisions.ts';

const between = (before, after) => differences({ spec: before }, { spec: after }, createRedactor([]));
const app = (more) => ({ containers: [{ name: 'app', ...more }] });

test('a pull secret that was swapped is a change', () => {
  const changed = between({ imagePullSecrets: [{ name: 'old' }] }, { imagePullSecrets: [{ name: 'new' }] });
  expect(changed.map(({ name }) => name)).toEqual(['imagePullSecrets.new', 'imagePullSecrets.old']);
});

test('a change to the first of two mounts of one volume is seen', () => {
  const mounted = (first) => app({ volumeMounts: [first, '/b'].map((mountPath) => ({ name: 'data', mountPath })) });
  expect(between(mounted('/a'), mounted('/c'))).toMatchObject([
    { name: 'app.volumeMounts', from: [{ mountPath: '/a' }, {}], to: [{ mountPath: '/c' }, {}] },
  ]);
});

test("a probe's header that holds a secret is named as changed, without its values", () => {
  const probed = (value) => app({ livenessProbe: { httpGet: { httpHeaders: [{ name: 'X-Api-Key', value }] } } });
  const changed = between(probed('swordfish-one'), probed('swordfish-two'));
  expect(changed.map(({ name }) => name)).toEqual(['app.livenessProbe.httpGet.httpHeaders.X-Api-Key.value']);
  expect(JSON.stringify(changed)).not.toContain('swordfish');
});

test.each(['DB_PASSWORD', 'PGPASSWORD', 'REDIS_PASS', 'API_TOKEN', 'client_secret'])(
  'the variable %s changes without showing its values',
  (name) => {
    const set = (value) => app({ env: [{ name, value }] });
    const hidden = expect.stringMatching(/^\[redacted: [a-z-]+\]$/);
    expect(between(set('swordfish-1'), set('swordfish-2'))).toEqual([
      { name: `app.env.${name}`, from: hidden, to: hidden },
    ]);
  },
);
