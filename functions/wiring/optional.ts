// The parts that a gateway's bundle holds only if its config uses them. cli/project/bundles.ts says when.

export { findBrokenRule } from '../../lib/safety/rules/judge.ts';
export { schemaFaults } from '../../lib/safety/schema-faults.ts';
export { approvalsFor } from './approval.ts';
export { remoteFor } from './remote.ts';
