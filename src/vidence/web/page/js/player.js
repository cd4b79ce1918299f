// Plays any video of the library at any time. `state.time` is always in the whole video, converted or not.

import { fileUrl, get } from "./api.js";
import { clipAt, fetchAhead } from "./clips.js";
import { byId, fill, icon } from "./dom.js";
import { state, update, watch } from "./state.js";
import { shareDone } from "./sync.js";

const element = byId("video");
const refused = new Set(); // files that this browser would not play after all
let source = null; // the stretch that the element holds
let opening = Promise.resolve();
let latest = 0;
let wantsToPlay = false;
let hasFailed = false;
let frameRequest;

const isSame = (one, other) => one.video === other?.video && one.sha256 === other.sha256;

function note(text, name) {
  const shown = fill(byId("screen-note"), name && icon(name), text);
  shown.hidden = !text;
  shown.classList.toggle("working", !name);
}

const clearNote = () => (state.video.has_picture ? note() : note("Sound only", "sound"));

function hold(next) {
  if (source?.url.startsWith("blob:")) URL.revokeObjectURL(source.url);
  source = next;
  if (next) element.src = next.url;
  else element.removeAttribute("src");
  element.load();
}

async function loadContents(video) {
  const contents = await get(`videos/${video.sha256}`);
  if (state.video?.sha256 === video.sha256) update({ contents });
}

function open(video) {
  hold(null);
  note("Loading…");
  hasFailed = false;
  update({ video, contents: null, stretch: null, time: 0 });
  opening = video ? loadContents(video) : Promise.resolve();
}

/** Go to a time in a video. Unless `play` is given, it stays playing or paused as it was. */
export async function seek(video, wanted, play = !element.paused) {
  const turn = ++latest;
  if (!isSame(video, state.video) || hasFailed) open(video);
  const time = Math.max(0, Math.min(wanted, video.duration - 0.05));
  wantsToPlay = play;
  element.pause();
  update({ time });
  try {
    await opening;
    if (turn !== latest) return;
    if (video.missing) throw new Error("This file is missing. Put it back to watch it; it can still be searched.");
    if (!source || time < source.start || time >= source.end) await load(video, time, turn);
    if (turn !== latest) return;
    if (element.readyState > 1) clearNote();
    element.currentTime = time - source.start;
    if (wantsToPlay) element.play().catch(() => {}); // interrupted by the next seek, or held back by the browser
  } catch (error) {
    if (turn !== latest) return;
    hasFailed = !state.contents;
    note(error.message, "warning");
  }
}

async function load(video, time, turn) {
  if (state.contents.plays_as_is && !refused.has(video.sha256)) {
    return hold({ start: 0, end: video.duration, url: fileUrl(video) });
  }
  note("Converting this part for your browser…");
  const clip = await clipAt(video, time);
  if (turn === latest) hold(clip);
  else URL.revokeObjectURL(clip.url);
}

export function togglePlay() {
  if (!state.video) return;
  if (element.paused) seek(state.video, state.time > state.video.duration - 0.1 ? 0 : state.time, true);
  else element.pause();
}

function followPlayback() {
  if (element.paused) return;
  if (source && element.readyState) update({ time: source.start + element.currentTime });
  cancelAnimationFrame(frameRequest);
  frameRequest = requestAnimationFrame(followPlayback);
}

element.addEventListener("timeupdate", followPlayback); // a hidden tab gets no animation frames
element.addEventListener("canplay", clearNote);

element.addEventListener("playing", () => {
  followPlayback();
  if (source) fetchAhead(state.video, source.end);
});

element.addEventListener("ended", () => {
  if (source.end < state.video.duration) seek(state.video, source.end, true);
  else update({ time: state.video.duration });
});

element.addEventListener("error", () => {
  if (!source) return;
  if (source.url.startsWith("blob:")) return note("This browser cannot play H.264 video.", "warning");
  refused.add(state.video.sha256);
  hold(null);
  seek(state.video, state.time, wantsToPlay);
});

watch(["videos"], ({ videos, video }) => {
  const same = videos.find((other) => isSame(other, video));
  if (same) {
    update({ video: same });
    if (same.missing !== video.missing) seek(same, state.time);
    if (same.complete !== video.complete) loadContents(same).catch(() => {});
  } else if (videos.length) {
    seek(videos.find((other) => !other.missing) ?? videos[0], 0, false);
  } else {
    latest++;
    open(null);
  }
});

// Chapters and words fill in as the video indexes, a twentieth at a time.
let indexedShare = 0;
watch(["jobs"], ({ jobs, video }) => {
  const share = shareDone(jobs.findLast((job) => job.kind === "index" && job.video === video?.sha256));
  if (share && Math.abs(share - indexedShare) > 0.05) {
    indexedShare = share;
    loadContents(video).catch(() => {}); // if the server is gone, the header says so
  }
});
