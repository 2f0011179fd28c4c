/** Remembers which keys it has met, in 8 bytes each: a `Set` of a million strings would outweigh all the rest. */
export class KeySet {
  #slots = new Float64Array(1024);
  #size = 0;

  /** False if the key was there already. Two keys are confused about once in 2^52 pairs. */
  add(key: string): boolean {
    let [low, high] = [0x811c9dc5, 0x9e3779b9];
    for (let index = 0; index < key.length; index++) {
      const unit = key.charCodeAt(index);
      low = Math.imul(low ^ unit, 0x01000193);
      high = Math.imul(high ^ unit, 0x5bd1e995) ^ (high >>> 15);
    }
    if (!this.#place((low >>> 12) * 2 ** 32 + (high >>> 0) + 1)) return false;
    if (++this.#size > this.#slots.length * 0.7) {
      const old = this.#slots;
      this.#slots = new Float64Array(old.length * 2);
      for (const hash of old) if (hash) this.#place(hash);
    }
    return true;
  }

  #place(hash: number): boolean {
    const mask = this.#slots.length - 1;
    let slot = hash & mask;
    for (; this.#slots[slot]; slot = (slot + 1) & mask) if (this.#slots[slot] === hash) return false;
    this.#slots[slot] = hash;
    return true;
  }
}
