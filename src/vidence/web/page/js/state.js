// What the parts of the page share. A part changes it with `update` and follows it with `watch`.

export const state = {
  videos: null, // null until the library has loaded
  uploads: 0,
  jobs: [],
  video: null, // the one in the player
  contents: null, // its chapters and words; null while they load
  time: 0,
  scope: "all", // or "video"
  stretch: null, // of the video in the player
  panel: "videos",
  hits: [],
  answer: null,
  steps: [], // of the answer, or of the question under way
};

const watchers = [];

export function watch(names, react) {
  watchers.push({ names, react });
}

export function update(changes) {
  const changed = Object.keys(changes).filter((name) => state[name] !== changes[name]);
  Object.assign(state, changes);
  for (const { names, react } of watchers) {
    if (names.some((name) => changed.includes(name))) react(state);
  }
}

/** The video that a result names. A saved answer also knows its content, which finds it after a move. */
export function videoAt(path, sources = {}) {
  const copies = state.videos.filter((video) =>
    sources[path] ? video.sha256 === sources[path] : video.video === path,
  );
  return copies.find((video) => !video.missing) ?? copies[0];
}

export const runningJob = (kind, video) =>
  state.jobs.find((job) => job.state === "running" && job.kind === kind && job.video === video.sha256);

/** Where to look, as the routes take it. */
export function scopeFields() {
  const isOne = state.video && (state.stretch || state.scope === "video");
  return isOne ? { video: state.video.sha256, ...state.stretch } : {};
}
