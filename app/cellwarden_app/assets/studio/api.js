const PATIENCE_MS = 120_000;

/** The server understood and said no, so asking again would not help. */
export class Refusal extends Error {}

export async function ask(name, question) {
  const response = await fetch(`/api/studio/${name}`, {
    method: "POST",
    body: JSON.stringify(question),
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (response.ok) return response.json();
  throw new (response.status < 500 ? Refusal : Error)(await response.text());
}

/** Arrives even when the page is closing. */
export const tell = (name, question) => navigator.sendBeacon(`/api/studio/${name}`, JSON.stringify(question));
