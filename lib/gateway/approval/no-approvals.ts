import type { ApprovalSteps } from './approval.ts';

/** For a gateway that was built without the code for approvals. It fails closed. */
export const NO_APPROVALS: ApprovalSteps = {
  requireApproval: {
    before({ pin }) {
      if (pin?.policy.approval) throw new Error('a tool needs approval, and the gateway was built without it');
    },
  },
  spendApproval: {},
};
