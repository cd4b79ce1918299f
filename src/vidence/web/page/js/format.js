// Times, names and messages as people read them.

const two = (number) => String(number).padStart(2, "0");

/** Rounded down, as the command line does. */
export function time(seconds) {
  const whole = Math.floor(Math.max(seconds, 0) + 0.001);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

export const span = ({ start, end }) => `${time(start)}–${time(Math.ceil(end - 0.05))}`;

export const fileName = (path) => path.split(/[\\/]/).pop();

export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const sentence = (text) => `${text.replace(/^[a-z]+ /, capital)}${/[.?!…]$/.test(text) ? "" : "."}`;

/** The camera's own clock, `later` seconds on. It is never moved into the viewer's time zone. */
export function timeOfDay(iso, later = 0) {
  const moment = new Date(Date.parse(`${iso.slice(0, 19)}Z`) + later * 1000);
  const offset = iso.slice(19).match(/Z|[+-]\d\d:\d\d/)?.[0];
  const zone = offset ? `UTC${offset.replace(/Z|\+00:00/, "")}` : "(time zone unknown)";
  const day = moment.toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });
  const clock = moment.toISOString().slice(11, 19);
  return { clock, full: `${day}, ${clock} ${zone}` };
}

export const STATUSES = {
  verified: { icon: "check", label: "Verified", meaning: "A second look confirmed it." },
  partial: { icon: "half", label: "Partly verified", meaning: "The check could confirm only part of this." },
  unverified: {
    icon: "warning",
    label: "Not verified",
    meaning: "No check confirmed this. Watch before you rely on it.",
  },
  not_found: { icon: "nothing", label: "Not found", meaning: "Nothing that was searched shows it." },
};

export const SOURCES = { picture: "Seen", speech: "Said", screen_text: "On screen" };
