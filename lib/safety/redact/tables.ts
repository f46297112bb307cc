import { kindUnder } from './assignments.ts';
import type { Finding } from './detector.ts';
import { looksChosen, looksOpaque } from './values.ts';

const CUE = /pass|pw|secret|token|cred|key/i;
const RULE = /^[\s|:+=-]*$/;

/** A row's cells: between bars as in Markdown and psql, between tabs, as in CSV, or in columns as kubectl aligns them. */
const LAYOUTS: { parts: RegExp; cell: RegExp; isData?: boolean }[] = [
  { parts: /\|/, cell: /(?<=^|\|)[^|]*/g },
  { parts: /\S\t/, cell: /(?<=^|\t)[^\t]*/g, isData: true },
  { parts: /^[\w" -]+(?:,[\w"][\w" -]*)+\r?$/, cell: /(?<=^|,)(?:"(?:[^"]|"")*"|[^,]*)/g, isData: true },
  { parts: /^[\w" -]+(?:;[\w"][\w" -]*)+\r?$/, cell: /(?<=^|;)(?:"(?:[^"]|"")*"|[^;]*)/g, isData: true },
  { parts: /\S {2,}\S/, cell: /\S+(?: \S+)*/g },
];

interface Table {
  layout: (typeof LAYOUTS)[number];
  headings: string[];
}

function tableHeadedBy(line: string, above: string): Table | undefined {
  const layout = line.length <= 2000 && CUE.test(line) ? LAYOUTS.find(({ parts }) => parts.test(line)) : undefined;
  if (!layout || (layout.parts.test(above) && !RULE.test(above))) return undefined;
  const headings = line.match(layout.cell)?.map((cell) => cell.replace(/[*`"]|\(.*/g, '').trim()) ?? [];
  const isHead = headings.every((heading) => heading.length <= 64 && !/[:=]/.test(heading));
  return isHead && headings.some((heading) => kindUnder(heading, 'x7Kq2mZp9Lw4Rv8T'))
    ? { layout, headings }
    : undefined;
}

function findInCell(cell: string, heading: string, isData = false): Finding[] {
  // In a table that people wrote, such a column as often says where the secret is kept.
  const values = [...cell.matchAll(isData ? /[^\s"](?:.*[^\s"])?/g : /[^\s`]+/g)];
  return values.flatMap(({ 0: value, index }) => {
    const kind = (isData || looksChosen(value) || looksOpaque(value)) && kindUnder(heading, value);
    return kind ? [{ kind, start: index, end: index + value.length }] : [];
  });
}

/** Secrets in a table, known by the heading of their column. */
export function findInTables(text: string): Finding[] {
  const findings: Finding[] = [];
  if (!text.includes('\n') || !CUE.test(text)) return findings;
  let table: Table | undefined;
  let [at, above] = [0, ''];
  for (const line of text.split('\n')) {
    const cells = table ? [...line.matchAll(table.layout.cell)] : [];
    const isRow = table?.layout.isData ? cells.length === table.headings.length : cells.length > 1;
    if (table && isRow) {
      for (const [column, { 0: cell, index }] of cells.slice(0, table.headings.length).entries()) {
        for (const { kind, start, end } of findInCell(cell, table.headings[column] ?? '', table.layout.isData))
          findings.push({ kind, start: at + index + start, end: at + index + end });
      }
    } else if (!(line.includes('-') && RULE.test(line))) table = tableHeadedBy(line, above);
    above = line.slice(0, 2000);
    at += line.length + 1;
  }
  return findings;
}
