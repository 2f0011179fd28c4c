// Decides what may be copied from a user's settings into a file that will be committed. A doubtful value is not copied.
import { isHarmlessName, secrecyOf } from "./names.ts";
import { holdsSecret, maskShapes } from "./shapes.ts";

const PLAIN_VALUE = /^(?:[a-z]{1,12}|\d{1,6}|[.~]?\/[\w./ -]*)$/;
/** `user:password@`, with or without a scheme, and a password that is joined to `-p`. */
const HOLDS_PASSWORD = /:[^/\s]*@|^-p./;
/** Flags that some program uses for a password, a key or a token, and those for a header. */
const DOUBTFUL_FLAG = /^--?(?:[pPktH]|headers?|licen[cs]e|pin)$/;

/**
 * Whether a variable may be copied. Even a short word or a number can be a password, so unless the value is empty or a
 * boolean, the name must be that of a known setting.
 */
export function isPlainSetting(name: string, value: string): boolean {
  return /^(?:true|false|0|1|)$/.test(value) || (isHarmlessName(name) && PLAIN_VALUE.test(value));
}

/** Whether an address, a folder or a word of a command may be copied. `before` is the command's previous word. */
export function isPlainWord(word: string, before = ""): boolean {
  const followsSecretFlag = before.startsWith("-") && (secrecyOf(before) !== undefined || DOUBTFUL_FLAG.test(before)) &&
    !/^-|^\d{1,5}$/.test(word);
  const mayBeRandom = word.split(/[^\w-]/).some((part) => /^(?=.*\d)(?=.*[a-z]).{16,}$|[a-z\d]{22}/i.test(part));
  const isMasked = holdsSecret(word) || !maskShapes(`${before} ${word}`).endsWith(` ${word}`);
  return !(followsSecretFlag || mayBeRandom || isMasked || HOLDS_PASSWORD.test(word));
}
