// Counts the work under way, so that a test can await its end rather than poll or sleep.

const pending = new Set<Promise<unknown>>();
let begun = 0;

/** Notes work that ends by itself. What waits for the user is not such work. */
export function track<T>(work: Promise<T>): Promise<T> {
  const end = () => pending.delete(work);
  begun++;
  pending.add(work);
  work.then(end, end);
  return work;
}

/** Resolves once no work is under way, and none has begun during a call of flush, which awaits the other processes. */
export async function idle(flush: () => Promise<void>): Promise<void> {
  for (let before = -1; before !== begun; ) {
    before = begun;
    await Promise.allSettled(pending);
    await flush();
  }
}
