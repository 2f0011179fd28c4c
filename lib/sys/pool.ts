/** Like `Promise.all(items.map(work))`, with at most `limit` at work at a time. */
export async function mapPooled<T, R>(items: readonly T[], limit: number, work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const waiting = items.entries();
  await Promise.all(Array.from({ length: limit }, async () => {
    for (const [index, item] of waiting) results[index] = await work(item);
  }));
  return results;
}
