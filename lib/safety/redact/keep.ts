/** Whether a value that was found to be of `kind` is one that the team wants left as it is. */
export type Keeps = (value: string, kind: string) => boolean;

const digitsAndStars = (text: string) => text.replace(/[^\d*]/g, '');

/** Reads `redact.keep`. An entry is compared with a whole value, and its `*` stands for any run of characters. */
export function createKeeps(entries: readonly string[]): Keeps {
  return (value, kind) => entries.some((entry) => spares(entry, value, kind));
}

function spares(entry: string, value: string, kind: string): boolean {
  if (kind === 'email') return fits(entry.toLowerCase(), value.toLowerCase());
  if (kind === 'phone' && /^[\d\s+().*-]+$/.test(entry)) {
    // People group a number as they please, and leave out its country code.
    const [wanted, found] = [digitsAndStars(entry), digitsAndStars(value).replace(/^0+/, '')];
    return (
      fits(wanted, digitsAndStars(value)) || (!value.startsWith('+') && found.length >= 8 && wanted.endsWith(found))
    );
  }
  // `*@vendor.example` means addresses, and not a password that happens to end like one.
  return entry.includes('@') ? entry === value : fits(entry, value);
}

/** No regular expression, whose time would grow as a power of the number of stars. */
function fits(pattern: string, value: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return pattern === value;
  let from = first.length;
  for (const part of parts) {
    const at = value.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return value.startsWith(first) && value.endsWith(last) && from <= value.length - last.length;
}
