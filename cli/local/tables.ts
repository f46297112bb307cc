import { type AwsService, awsService } from '../../lib/platform/aws/service.ts';
import { type Table, table } from '../../lib/platform/aws/table.ts';
import type { Tables } from '../project/target.ts';
import { LOCAL_AWS } from './credentials.ts';

/** The local name of each table resource. */
export const TABLE_NAMES = {
  NotesTable: 'notes',
  CallersTable: 'callers',
  AuditTable: 'audit',
  SignInTable: 'sign-in',
} as const;

export function localDynamoDb(endpoint: string): AwsService {
  return awsService('dynamodb', { ...LOCAL_AWS, endpoint, timeoutMs: 15_000 });
}

export function localTables(endpoint: string): Tables {
  const dynamodb = localDynamoDb(endpoint);
  return { notes: table(dynamodb, 'notes'), callers: table(dynamodb, 'callers'), audit: table(dynamodb, 'audit') };
}

export function localSignInTable(endpoint: string): Table {
  return table(localDynamoDb(endpoint), TABLE_NAMES.SignInTable);
}
