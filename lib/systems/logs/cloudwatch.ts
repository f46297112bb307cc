import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { type Api, type HostedService, Refusal } from '../../services/hosted/toolkit.ts';
import { howMany } from '../answer.ts';
import { checkOptions, type SystemOptions, system } from '../system.ts';
import { type LogLine, type LogLines, type LogSearch, searchTool } from './search.ts';

const MAX_LINES = 2000;
const PAGE = 250;
/** Logs Insights' own limit. */
const MAX_GROUPS = 50;
const POLL_MS = 500;

export interface CloudwatchLogsOptions extends SystemOptions {
  /** The names of the log groups that are searched. */
  groups: readonly string[];
}

interface Results {
  status: string;
  results?: { field: string; value: string }[][];
  statistics?: { recordsMatched?: number; recordsScanned?: number };
  nextToken?: string;
}

/** A regular expression for exactly this text. Each sign is written as its code, so none is left to end it. */
function literally(text: string): string {
  return text.replace(/[^\w\u0080-\uffff]/g, (sign) => `\\x${sign.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

export function insightsQuery({ words, labels }: Pick<LogSearch, 'words' | 'labels'>): string {
  const field = (name: string) => (/^@\w+$/.test(name) ? name : `\`${name}\``);
  return [
    'fields @timestamp, @message, @logStream',
    ...Object.entries(labels).map(
      ([name, value]) => `filter ${field(name)} like /^${literally(value.toWellFormed())}$/`,
    ),
    ...words.map((word) => `filter @message like /(?i)${literally(word)}/`),
    'sort @timestamp desc',
    `limit ${MAX_LINES}`,
  ].join(' | ');
}

function call<Reply>(api: Api, action: string, body: object): Promise<Reply> {
  const headers = { 'x-amz-target': `Logs_20140328.${action}`, 'content-type': 'application/x-amz-json-1.1' };
  return api.post({ path: [], headers, body });
}

function linesIn({ results = [] }: Results): LogLine[] {
  return results.map((row) => {
    const [time, text = '', stream = ''] = ['@timestamp', '@message', '@logStream'].map(
      (name) => row.find(({ field }) => field === name)?.value,
    );
    return { time: Date.parse(`${time?.replace(' ', 'T')}Z`), text, labels: { '@logStream': stream } };
  });
}

async function searchGroups(groups: readonly string[], search: LogSearch, api: Api): Promise<LogLines> {
  const { from, to, labels, stopAt } = search;
  const { '@log': group, ...others } = labels;
  if (group !== undefined && !groups.includes(group))
    throw new Refusal(`${group} is not one of this service's log groups`, `It has: ${groups.join(', ')}.`);
  const { queryId } = await call<{ queryId: string }>(api, 'StartQuery', {
    logGroupNames: group ? [group] : groups,
    startTime: Math.floor(from / 1000),
    endTime: Math.ceil(to / 1000),
    queryString: insightsQuery({ ...search, labels: others }),
  });
  const read = (nextToken?: string) => call<Results>(api, 'GetQueryResults', { queryId, maxItems: PAGE, nextToken });

  let page = await read();
  while (['Scheduled', 'Running'].includes(page.status) && Date.now() < stopAt)
    page = await sleep(POLL_MS).then(() => read());
  if (page.status !== 'Complete') {
    // AWS charges for what a query scans, and would go on. One that has just ended cannot be stopped.
    await call(api, 'StopQuery', { queryId }).catch(() => undefined);
    throw new Refusal(
      `CloudWatch did not finish the search (${page.status})`,
      'Send a shorter period, or one log group as the label @log.',
    );
  }
  const { recordsMatched = 0, recordsScanned = 0 } = page.statistics ?? {};
  const newest = linesIn(page);
  while (page.nextToken && Date.now() < stopAt) {
    page = await read(page.nextToken);
    newest.push(...linesIn(page));
  }
  const unknown = Object.keys(others).length > 0 ? ' CloudWatch does not say whether a label is unknown.' : '';
  const why =
    recordsScanned > 0
      ? `The period has ${howMany(recordsScanned, 'line')}, but none matches.${unknown}`
      : 'The log groups exist, but nothing was logged in this period.';
  return { total: Math.max(recordsMatched, newest.length), newest, hint: newest.length === 0 ? why : undefined };
}

/**
 * Logs in CloudWatch, searched with Logs Insights. The model never writes a query.
 *
 * @example
 * cloudwatchLogs({
 *   allow: ['oncall'],
 *   api: { url: 'https://logs.eu-west-1.amazonaws.com', credential: { aws: 'logs' } },
 *   groups: ['/ecs/checkout'],
 * })
 */
export function cloudwatchLogs(options: CloudwatchLogsOptions): HostedService {
  const name = z.string().regex(/^[\w./#-]{1,512}$/, "must be a log group's whole name");
  const groups = z.array(name, 'must be a list of log groups').min(1, 'must name a log group').max(MAX_GROUPS);
  checkOptions(cloudwatchLogs, options, { groups });
  const labels =
    'Only lines whose JSON fields have these exact values. @log is the log group, and @logStream the stream.';
  return system(options, [searchTool((search, api) => searchGroups(options.groups, search, api), labels)]);
}
