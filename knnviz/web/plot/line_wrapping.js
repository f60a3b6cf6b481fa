// Line breaking for SVG, which does not wrap text.

const FIRST_STRONG_ISOLATE = "\u2068";
const POP_ISOLATE = "\u2069";
// A word, or one character of a script without spaces, with the punctuation that it must keep.
const UNBREAKABLE_RUN =
  /[\p{Ps}\p{Pi}]*(?:[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}][\p{Po}\p{Pe}\p{Pf}]*|[^ \p{sc=Han}\p{sc=Hira}\p{sc=Kana}]+) ?| /gu;

const segmenter = new Intl.Segmenter();

/**
 * Break `text` into lines of at most `maxWidth`. A run that is wider breaks between graphemes.
 * @param {string} text @param {number} maxWidth @param {(line: string) => number} measureLine
 */
export function wrapText(text, maxWidth, measureLine) {
  const runs = text.replace(/\s+/g, " ").match(UNBREAKABLE_RUN) ?? [];
  const chunks = runs.flatMap((run) =>
    measureLine(run.trimEnd()) > maxWidth
      ? Array.from(segmenter.segment(run), ({ segment }) => segment)
      : run,
  );
  const lines = [""];
  for (const chunk of chunks) {
    const line = lines[lines.length - 1] + chunk;
    if (measureLine(line.trimEnd()) > maxWidth) lines.push(chunk);
    else lines[lines.length - 1] = line;
  }
  return closeIsolates(lines.map((line) => line.trim()).filter(Boolean));
}

/**
 * Close and reopen a bidi isolate that spans a line break, as each line is its own paragraph.
 * @param {string[]} lines
 */
function closeIsolates(lines) {
  let depth = 0;
  return lines.map((line) => {
    const prefix = FIRST_STRONG_ISOLATE.repeat(depth);
    for (const character of line) {
      if (character === FIRST_STRONG_ISOLATE) depth += 1;
      else if (character === POP_ISOLATE && depth) depth -= 1;
    }
    return prefix + line + POP_ISOLATE.repeat(depth);
  });
}
