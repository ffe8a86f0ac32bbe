// Sends the chosen files as one stream of bytes, cut into parts that can each be sent again.

const PARALLEL_PARTS = 3;
const RETRY_SECONDS = [0.5, 1, 2, 4, 8];

class Refusal extends Error {}

async function postOnce(url, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  // Read afresh, because logging in again in another tab changes the token.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  const response = await fetch(url, { method: "POST", body, headers: { "X-CSRFToken": token } });
  if (response.redirected || response.status === 403) {
    throw new Refusal("You are logged out. Log in in another tab, then try again here.");
  }
  if (response.ok) return response.json();
  if (response.status === 507) {
    throw new Refusal("The server's disk is full. What was sent is kept: try again once space has been freed.");
  }
  if (response.status >= 500 || [408, 429].includes(response.status)) throw new Error();
  const { error } = await response.json().catch(() => ({}));
  const known = {
    404: "This upload has been removed. Clear the files and choose them again.",
    413: "A proxy in front of EvalBench refuses requests this large. It must allow 5 MiB.",
  };
  throw new Refusal(error ?? known[response.status] ?? `The server answered ${response.status}.`);
}

async function post(url, fields = {}) {
  for (const seconds of [...RETRY_SECONDS, null]) {
    try {
      return await postOnce(url, fields);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      if (seconds === null) throw new Error("The server cannot be reached. What was sent is kept.");
      await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    }
  }
}

function cutIntoParts(files, partBytes) {
  const parts = [];
  let room = 0;
  for (const [path, file] of files) {
    for (let start = 0; start < file.size; ) {
      if (room === 0) {
        parts.push({ number: parts.length, pieces: [] });
        room = partBytes;
      }
      const end = Math.min(file.size, start + room);
      parts.at(-1).pieces.push({ path, file, start, end });
      room -= end - start;
      start = end;
    }
  }
  return parts;
}

async function readPart({ pieces }) {
  const slices = pieces.map(({ file, start, end }) => file.slice(start, end));
  try {
    // Read before it is sent, so that a file that has changed is not taken for a network fault.
    return new Blob([await new Blob(slices).arrayBuffer()]);
  } catch {
    const outcomes = await Promise.allSettled(slices.map((slice) => slice.arrayBuffer()));
    const path = pieces[outcomes.findIndex(({ status }) => status === "rejected")]?.path ?? "A file";
    throw new Refusal(`${path} has changed or cannot be read. Clear the files and choose again.`);
  }
}

export class Sending {
  /** `files` maps each relative path to its File. */
  constructor(beginUrl, fields, files) {
    Object.assign(this, { beginUrl, fields, files, sentBytes: 0 });
  }

  /** Resolves to the upload's page. After a failure, another call sends only what is missing. */
  async run(onProgress) {
    if (!this.url) {
      const listing = JSON.stringify([...this.files].map(([path, file]) => [path, file.size]));
      const begun = await post(this.beginUrl, { ...this.fields, files: new Blob([listing]) });
      this.url = begun.url;
      this.waiting = cutIntoParts(this.files, begun.part_bytes);
    }
    let failure;
    const sendParts = async () => {
      while (this.waiting.length && !failure) {
        const part = this.waiting.shift();
        try {
          const bytes = await readPart(part);
          await post(`${this.url}parts/${part.number}/`, { part: bytes });
          onProgress((this.sentBytes += bytes.size));
        } catch (error) {
          this.waiting.push(part);
          failure = error;
        }
      }
    };
    await Promise.all(Array.from({ length: PARALLEL_PARTS }, sendParts));
    if (failure) throw failure;
    await post(`${this.url}finish/`);
    return this.url;
  }
}
