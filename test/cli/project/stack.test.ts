import { expect, test } from 'vitest';
import { addFunctions } from '../../../cli/project/stack.ts';

test('a project without notes has a route for each of its services and for /mcp, and none for the notes', () => {
  const configurationInput = {};
  addFunctions({ configurationInput }, ['rota']);
  const routes = configurationInput.functions.gateway.events.map(({ httpApi }) => httpApi);
  expect(routes.filter((route) => route.startsWith('ANY'))).toEqual(['ANY /rota/mcp', 'ANY /mcp']);
  expect(routes.join()).not.toContain('/notes/');
});
