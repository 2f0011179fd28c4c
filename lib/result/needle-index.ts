// Finds, in one pass over a text, which of several hundred wordings or rules it may match. Mostly that is none.
import { folded } from "../event/names.ts";
import { hasNeedles, type Needles } from "../event/needles.ts";
import { oncePer } from "../sys/values.ts";

/** A needle is looked up by a key: the low five bits of each of its last three characters. */
const [KEY_LENGTH, BITS] = [3, 5];
const KEYS = 2 ** (KEY_LENGTH * BITS);

/** Each ASCII character as it is when folded. A text with others must be folded beforehand. */
const FOLDED = Uint8Array.from({ length: 128 }, (_, code) => folded(String.fromCharCode(code)).charCodeAt(0));
const foldedCode = (code: number) => code < FOLDED.length ? FOLDED[code] as number : code;

// These run for every character. Their numbers are written out because a bundle turns constants into variables.
/** A trail has five bits of each of the latest characters. They are the same for two that are folded alike. */
const nextTrail = (trail: number, code: number) => trail << 5 | (FOLDED[code & 127] as number) & 31;
const keyOf = (trail: number) => trail & 0x7fff;
/** One of eight bits, chosen by the character before the key. */
const leadOf = (trail: number) => 1 << (trail >> 15 & 7);

interface Entry {
  needle: string;
  /** The position of the item that has it. */
  item: number;
}

export class NeedleIndex<Item extends { needles: Needles }> {
  readonly #entries = new Map<number, Entry[]>();
  /** The leads of each key's entries. It is read for every character, and is far quicker to ask than the map. */
  readonly #leads = new Uint8Array(KEYS);
  /** The positions of the items that have no needles, and so may be on any line. */
  readonly #always: number[] = [];

  constructor(private items: readonly Item[]) {
    items.forEach(({ needles }, item) => {
      // A line must hold a word of every list, so any one list will do. Short words are too common.
      const words = longerThan(KEY_LENGTH, needles) ?? longerThan(KEY_LENGTH - 1, needles) ?? needles[0];
      if (!words) this.#always.push(item);
      for (const needle of words ?? []) this.#add({ needle, item });
    });
  }

  #add(entry: Entry): void {
    const end = entry.needle.slice(-KEY_LENGTH - 1);
    const trail = end.split("").reduce((trail, character) => nextTrail(trail, character.charCodeAt(0)), 0);
    const leads = end.length > KEY_LENGTH ? leadOf(trail) : 0xff;
    // A list that is pushed to takes room for many more, and a server has an index for each project.
    const alone = [entry];
    // A shorter needle has a key for whatever may stand before it.
    for (let key = keyOf(trail); key < KEYS; key += 2 ** (end.length * BITS)) {
      this.#leads[key] = (this.#leads[key] as number) | leads;
      this.#entries.set(key, this.#entries.get(key)?.concat(entry) ?? alone);
    }
  }

  /** The items that have a needle in the text, or in this stretch of it, in order. */
  itemsIn(text: string, start = 0, end = text.length): readonly Item[] {
    const leads = this.#leads;
    let found: number[] | undefined;
    for (let at = start, trail = 0; at < end; at++) {
      trail = nextTrail(trail, text.charCodeAt(at));
      if (((leads[keyOf(trail)] as number) & leadOf(trail)) === 0) continue;
      for (const { needle, item } of this.#entries.get(keyOf(trail)) ?? []) {
        if (endsAt(text, at, needle)) addInOrder(found ??= [...this.#always], item);
      }
    }
    return (found ?? this.#always).map((position) => this.items[position] as Item);
  }
}

/** To make an index takes about as long as this many searches without one, which a single event never comes to. */
const SEARCHES_WITHOUT_INDEX = 10;
const FEWEST_INDEXED = 50;
const searchesOf = oncePer((_: object): { count: number; index?: unknown } => ({ count: 0 }));

/**
 * The items that have their needles in the text, in order. A long list that is searched again and again gets an index.
 *
 * @param haystack A text that is `folded`.
 */
export function withNeedlesIn<Item extends { needles: Needles }>(haystack: string, items: readonly Item[]): Item[] {
  const searches = items.length >= FEWEST_INDEXED ? searchesOf(items) : undefined;
  if (searches && ++searches.count > SEARCHES_WITHOUT_INDEX) searches.index ??= new NeedleIndex(items);
  const index = searches?.index as NeedleIndex<Item> | undefined;
  return (index?.itemsIn(haystack) ?? items).filter(({ needles }) => hasNeedles(haystack, needles));
}

const longerThan = (least: number, needles: Needles) =>
  needles.find((words) => words.every(({ length }) => length > least));

/** Adds a number to a rising list, unless it is there already. */
function addInOrder(numbers: number[], added: number): void {
  const before = numbers.findLastIndex((number) => number <= added);
  if (before < 0 || numbers[before] !== added) numbers.splice(before + 1, 0, added);
}

function endsAt(text: string, last: number, needle: string): boolean {
  const start = last + 1 - needle.length;
  let at = 0;
  // The end is what led here, so a difference is likelier at the start.
  while (start >= 0 && at < needle.length && foldedCode(text.charCodeAt(start + at)) === needle.charCodeAt(at)) at++;
  return at === needle.length;
}
