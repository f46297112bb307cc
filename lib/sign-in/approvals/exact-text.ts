import { type Html, html } from '../pages/page.ts';

// Text for a person who must judge it: as it is, but with whatever would deceive the eye spelled out and marked.

const pattern = (...parts: string[]): string => parts.join('|');

/** Whole emoji, and the joiners that Persian and the scripts of India are spelled with. */
const HONEST = pattern(
  String.raw`(?=\p{Extended_Pictographic}|[#*\d]\ufe0f)\p{RGI_Emoji}`,
  String.raw`\p{Extended_Pictographic}[\ufe0e\ufe0f]`,
  String.raw`(?<=[[\p{L}\p{M}]&&[\u0600-\u06ff\u0900-\u0dff]])[\u200c\u200d](?=[\u0600-\u06ff\u0900-\u0dff])`,
  String.raw`\r(?=\n)`,
);

/** So many that they could push the rest out of sight. */
const BLANKS = pattern(String.raw`\n(?:[ \t\r]{0,79}\n){3,}`, String.raw`[ \t]{80,}`);

/** All that takes no ink or passes for a space, a pile of accents, and letters that only imitate plain ones. */
const UNSEEN = pattern(
  String.raw`[[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc]--[ \n\t]]`,
  String.raw`(?<=\p{M}{3})\p{M}`,
  String.raw`[\uff21-\uff3a\uff41-\uff5a\u{1d400}-\u{1d7ff}\u017f\u212a\u0251\u0261\u2170-\u217f\u2024]`,
  // Turkish has a dotless i, but no host name does.
  String.raw`\u0131(?=[a-z\d\-]{0,63}\.[a-z]{2})`,
);

/** Greek letters that stand beside Latin ones in units and formulas are left out. */
const FOREIGN = String.raw`[[\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Armenian}\p{sc=Cherokee}]--[μΔΩ]]`;
const PIECE = new RegExp(`${HONEST}|(?<blanks>${BLANKS})|(?<unseen>${UNSEEN})|(?<foreign>${FOREIGN}+)`, 'gv');

/** The Cyrillic and Greek letters that cannot be told from Latin ones. */
const TWINS = 'асԁеһіјӏорԛѕԝхуАВСЕНІЈКМОРЅТХУονρΑΒΕΖΗΙΚΜΝΟΡΤΥΧ';
const ONLY_TWINS = new RegExp(`^[${TWINS}]+$`);
const PLAINLY_FOREIGN = new RegExp(`[${FOREIGN}--[${TWINS}]]`, 'v');

/** Letters of another alphabet are honest unless they share a word or a host name with Latin ones, or could all be Latin. */
function passForLatin(letters: string, before: string, after: string, isForeignText: boolean): boolean {
  if (/\p{sc=Latin}$/u.test(before) || /^\p{sc=Latin}/u.test(after)) return true;
  return ONLY_TWINS.test(letters) && (!isForeignText || /[a-z][.@]$/i.test(before) || /^[.@][a-z]/i.test(after));
}

function spelledOut(text: string): string {
  return text.replace(/./gsu, (character) => {
    const digits = Number(character.codePointAt(0)).toString(16).padStart(4, '0');
    return digits.length > 4 ? `\\u{${digits}}` : `\\u${digits}`;
  });
}

function counted(blanks: string): Html {
  const lines = blanks.split('\n').length - 2;
  return lines > 0
    ? html`\n<mark>${String(lines)} empty lines</mark>\n`
    : html`<mark>${String(blanks.length)} spaces</mark>`;
}

export function exactText(text: string): Html {
  const isForeignText = PLAINLY_FOREIGN.test(text);
  const parts: (string | Html)[] = [];
  let done = 0;
  for (const { 0: piece, index, groups: { blanks, unseen, foreign } = {} } of text.matchAll(PIECE)) {
    const end = index + piece.length;
    const [before, after] = [text.slice(Math.max(index - 2, 0), index), text.slice(end, end + 2)];
    if (!blanks && !unseen && !(foreign && passForLatin(foreign, before, after, isForeignText))) continue;
    parts.push(text.slice(done, index), blanks ? counted(blanks) : html`<mark>${spelledOut(piece)}</mark>`);
    done = end;
  }
  return html`${parts}${text.slice(done)}`;
}
