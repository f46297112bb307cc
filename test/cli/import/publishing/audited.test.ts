import { expect, it } from 'vitest';
import { auditedAs } from '../../../../cli/import/publishing/audited.ts';
import { ownStack } from '../../../support/use.ts';

it('an import has one audit record, with its last outcome, however many races it lost', async () => {
  const stack = await ownStack();
  const audited = auditedAs('import', 'dana', stack.target);
  for (let lost = 0; lost < 6; lost++) await audited({ removed: 8 }, async () => false);
  expect(await stack.audit()).toMatchObject([{ outcome: 'refused' }]);
  await audited({ removed: 1 }, async () => true);
  expect(await stack.audit()).toMatchObject([{ principal: 'operator:dana', outcome: 'ok', arguments: { removed: 1 } }]);
});
