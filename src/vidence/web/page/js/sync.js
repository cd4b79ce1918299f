// Keeps the library and the jobs in step with the server: often while work is under way, seldom otherwise.

import { get, post, remove } from "./api.js";
import { byId } from "./dom.js";
import { complain } from "./notices.js";
import { state, update } from "./state.js";

const BUSY_MS = 400;
const IDLE_MS = 5000;
const endings = new Map();
let timer;
let latest = 0;
let listedAt = -Infinity;

const kept = (old, fresh) => (JSON.stringify(old) === JSON.stringify(fresh) ? old : fresh);
const outline = (jobs) => jobs.map((job) => [job.id, job.state]).join();

export async function refresh({ library = true } = {}) {
  const turn = ++latest;
  clearTimeout(timer);
  try {
    const jobs = await get("jobs");
    const isDue = library || outline(jobs) !== outline(state.jobs) || performance.now() - listedAt > IDLE_MS;
    const videos = isDue ? await get("videos") : state.videos;
    if (turn !== latest) return;
    if (isDue) listedAt = performance.now();
    byId("offline").hidden = true;
    update({ jobs: kept(state.jobs, jobs), videos: kept(state.videos, videos) });
    settle(jobs);
  } catch (error) {
    if (turn !== latest) return;
    Object.assign(byId("offline"), { hidden: false, textContent: error.message });
  }
  const isBusy = state.jobs.some((job) => job.state === "running");
  timer = setTimeout(() => refresh({ library: false }), isBusy ? BUSY_MS : IDLE_MS);
}

function settle(jobs) {
  for (const [id, resolve] of endings) {
    const job = jobs.find((job) => job.id === id) ?? { state: "stopped" };
    if (job.state === "running") continue;
    endings.delete(id);
    resolve(job);
  }
}

/** Resolves to the job as it ended. */
export function ending(job) {
  const ended = new Promise((resolve) => endings.set(job.id, resolve));
  refresh();
  return ended;
}

export const startJob = (request) => post("jobs", request);

export const stopJob = (job) => remove(`jobs/${job.id}`).catch(complain);

export const shareDone = (job) => (job?.progress ? job.progress.done / job.progress.total : 0);
