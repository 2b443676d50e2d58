// Finding a text's words, and marking those that differ from a source's.

import { element } from "./dom.js";

const WORD = /([\p{L}\p{M}\p{N}_]+(?:['’][\p{L}\p{M}]+)*)/u;

// Words and what lies between them. Offsets count code points, as the server's do.
export function piecesOf(text) {
  let end = 0;
  return text.split(WORD).map((piece, place) => {
    const start = end;
    end += [...piece].length;
    return { text: piece, start, end, isWord: place % 2 === 1 };
  });
}

// The nodes of `text`: new or moved words are shaded, and words in `spans` are underlined.
export function marked(text, source, spans = []) {
  const pieces = piecesOf(text);
  const words = pieces.filter((piece) => piece.isWord);
  const kept = inCommon(words, piecesOf(source).filter((piece) => piece.isWord));
  const isChanged = (piece) => piece?.isWord && !kept.has(piece);
  const nodes = [];
  pieces.forEach((piece, place) => {
    const isSlot = spans.some((span) => span.start <= piece.start && piece.end <= span.end);
    const node = isSlot && piece.text ? element("u", {}, piece.text) : piece.text;
    const joins = piece.text === " " && isChanged(pieces[place - 1]) && isChanged(pieces[place + 1]);
    if (!isChanged(piece) && !joins) nodes.push(node);
    else if (nodes.at(-1)?.tagName === "MARK") nodes.at(-1).append(node);
    else nodes.push(element("mark", {}, node));
  });
  return nodes;
}

// Those of `words` that are in a longest common subsequence with `others`.
function inCommon(words, others) {
  const [own, theirs] = [words, others].map((list) => list.map((word) => word.text.toLowerCase()));
  const lengths = Array.from({ length: own.length + 1 }, () => new Uint16Array(theirs.length + 1));
  for (let i = own.length - 1; i >= 0; i--) {
    for (let j = theirs.length - 1; j >= 0; j--) {
      const skipping = Math.max(lengths[i + 1][j], lengths[i][j + 1]);
      lengths[i][j] = own[i] === theirs[j] ? lengths[i + 1][j + 1] + 1 : skipping;
    }
  }
  const kept = new Set();
  for (let i = 0, j = 0; i < own.length && j < theirs.length; ) {
    if (own[i] === theirs[j]) {
      kept.add(words[i++]);
      j++;
    } else if (lengths[i + 1][j] >= lengths[i][j + 1]) i++;
    else j++;
  }
  return kept;
}
