// For formats that browsers cannot play, the server converts one short clip at a time.

import { getBlob } from "./api.js";

const CLIP_SECONDS = 12;
let ahead = null;

function fetchClip(video, start) {
  const isLast = video.duration - start < CLIP_SECONDS * 1.5;
  const end = isLast ? video.duration : start + CLIP_SECONDS;
  const aborter = new AbortController();
  const blob = getBlob(`videos/${video.sha256}/clip`, { start, end }, aborter.signal);
  blob.catch(() => {}); // a clip fetched ahead may never be awaited
  return { sha256: video.sha256, start, end, blob, aborter };
}

/** A clip that holds this time. */
export async function clipAt(video, time) {
  const holds = ahead?.sha256 === video.sha256 && ahead.start <= time && time < ahead.end;
  if (!holds) {
    ahead?.aborter.abort();
    ahead = fetchClip(video, Math.max(0, Math.floor(time) - 1));
  }
  const { start, end, blob } = ahead;
  try {
    return { start, end, url: URL.createObjectURL(await blob) };
  } finally {
    if (ahead?.blob === blob) ahead = null;
  }
}

export function fetchAhead(video, start) {
  if (!ahead && start < video.duration) ahead = fetchClip(video, start);
}
