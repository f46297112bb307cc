// The parts that a gateway's bundle holds only if its config uses them. cli/project/bundles.ts says when.

export { approvalSteps } from '../../lib/gateway/approval/approval.ts';
export { findBrokenRule } from '../../lib/safety/rules/judge.ts';
export { schemaFaults } from '../../lib/safety/schema-faults.ts';
export { remoteFor } from './remote.ts';
