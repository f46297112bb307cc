import { setTimeout as sleep } from 'node:timers/promises';
import dynalite from 'dynalite';
import type { AwsService } from '../../lib/platform/aws/service.ts';
import { readDeployFile } from '../project/stack.ts';
import type { Tables } from '../project/target.ts';
import { listen, type StandIn } from '../terminal/loopback-server.ts';
import { localDynamoDb, localTables, TABLE_NAMES } from './tables.ts';

const RESOURCES = Object.assign({}, ...['tables.yml', 'sign-in.yml'].map((file) => readDeployFile(file).Resources));

async function createTables(dynamodb: AwsService): Promise<void> {
  const { TableNames } = await dynamodb<{ TableNames: string[] }>('ListTables', {});
  const missing = Object.entries(TABLE_NAMES).filter(([, name]) => !TableNames.includes(name));
  for (const [resource, TableName] of missing) {
    await dynamodb('CreateTable', { ...RESOURCES[resource].Properties, TableName });
  }
  for (const [, TableName] of missing) {
    const describe = () => dynamodb<{ Table: { TableStatus: string } }>('DescribeTable', { TableName });
    while ((await describe()).Table.TableStatus !== 'ACTIVE') await sleep(5);
  }
}

/** DynamoDB with the stack's tables, kept in the folder `path`, or else in memory. */
export async function startDynamoDb(port: number, path?: string): Promise<StandIn & { tables: Tables }> {
  const standIn = await listen(dynalite({ path, createTableMs: 0 }), port);
  await createTables(localDynamoDb(standIn.url));
  return { ...standIn, tables: localTables(standIn.url) };
}
