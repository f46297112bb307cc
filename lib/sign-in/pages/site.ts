import type Provider from 'oidc-provider';
import { asOutage } from '../../core/failure.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Principal } from '../../core/principal.ts';
import type { Table } from '../../platform/aws/table.ts';
import { actionRecord, storeRecord } from '../../stores/audit.ts';
import type { GrantStore } from '../../stores/grants.ts';
import type { SignIns } from '../oauth/sign-ins.ts';
import type { SignInOptions } from '../options.ts';
import type { Visitor } from './browser.ts';

/** What every page of the sign-in Lambda is made from. */
export interface Site {
  options: SignInOptions;
  /** Our own authorization server. */
  provider: Provider;
  store: GrantStore;
  signIns: SignIns;
  visit: Visitor;
}

/** Puts what a person did on our pages, or what became of their account, in the audit trail. It throws on an outage. */
export type RecordAction = (
  person: Pick<Principal, 'id' | 'name'>,
  action: string,
  details: JsonObject,
) => Promise<void>;

export function actionRecorder(audit: Table, keepDays: number): RecordAction {
  return async (person, action, details) => {
    await storeRecord(audit, { ...actionRecord(person, action, details), isAction: true }, keepDays).catch(
      asOutage('the audit record could not be written'),
    );
  };
}
