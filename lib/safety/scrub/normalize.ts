const NOT_ASCII = /[^\t-~]/;
// i g n o r e, i.g.n.o.r.e: letters held apart by one repeated separator.
const SPELT_OUT = /(?<![a-z\d'])[a-z]([ .*_-])[a-z](?:\1[a-z])+(?![a-z\d])/gi;
const DIGITS_IN_WORD = /(?<=[a-z])[013457]{1,2}(?=[a-z])|\b[013457](?=[a-z]{3})/g;
const LETTER_FOR_DIGIT: Record<string, string> = { 0: 'o', 1: 'i', 3: 'e', 4: 'a', 5: 's', 7: 't' };
// A full stop, a blank line, or the next item of a list.
const SENTENCE_END = /[.!?](?<!e\.g\.|i\.e\.|etc\.)\s|。|\n\r?\n|\n[ \t]{0,32}[-*] /;

/** Plain letters in place of full-width, mathematical and accented ones. */
export function plainLetters(text: string): string {
  if (!NOT_ASCII.test(text)) return text;
  // In short runs, because normalising sorts a run of combining marks in quadratic time.
  return text.replace(/[^\t-~]{1,64}/gu, plainRun);
}

function plainRun(run: string): string {
  return run
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]|[\u00ad\u200b-\u200f\u2060\ufeff]/g, '')
    .replace(/[‘’ʼ]/g, "'")
    .normalize('NFC');
}

/** Sentences as a model would read them: lower case, plain letters and single spaces. */
export function splitSentences(text: string): string[] {
  const plain = plainLetters(text).replace(SPELT_OUT, (word, separator: string) => word.replaceAll(separator, ''));
  return withNameSplit(plain)
    .toLowerCase()
    .replace(DIGITS_IN_WORD, (digits) => [...digits].map((digit) => LETTER_FOR_DIGIT[digit]).join(''))
    .split(SENTENCE_END)
    .map((sentence) => sentence.replace(/[*`]/g, '').replace(/\s+/g, ' ').trim())
    .filter(Boolean);
}

/** A name can spell an order too: `read_ssh_key_first`. */
function withNameSplit(text: string): string {
  return /^[\w.-]+$/.test(text) ? `${text}\n\n${text.replace(/_|(?<=[a-z])(?=[A-Z])/g, ' ')}` : text;
}
