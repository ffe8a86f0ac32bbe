// The line above the player that says what has just happened. There is one at a time.

import { byId, element, settings, text } from "./page.js";

const PASSING_MS = 6000;
let topicShown = null;
let timer = 0;

/** `actions` maps the name of a text to what its button does. */
export function warn(topic, message, actions = {}) {
  const buttons = Object.entries(actions).map(([name, onclick]) =>
    element("button", { className: "button", onclick }, text(name)),
  );
  show(topic, element("div", { className: "notice warning" }, element("span", {}, message), ...buttons));
}

export function mention(message) {
  show("news", element("div", { className: "notice" }, message));
  timer = setTimeout(dismiss, PASSING_MS);
}

/** With topics, only a notice about one of them goes. */
export function dismiss(...topics) {
  if (!topics.length || topics.includes(topicShown)) show(null);
}

export function explain(error, retry, whenUnreachable = "unreachable") {
  const cause = error.body.code === "disk_full" ? ` ${error.body.detail}` : "";
  if (error.isTemporary) warn("request", text(whenUnreachable) + cause, { retry });
  else if (error.needsLogin) warn("request", text("loggedOut"), { logIn });
  else warn("request", error.body.detail ?? text("failed"), { reload: () => location.reload() });
}

function logIn() {
  location.assign(`${settings.urls.login}?next=${encodeURIComponent(location.pathname + location.search)}`);
}

function show(topic, ...nodes) {
  clearTimeout(timer);
  topicShown = topic;
  byId("notice").replaceChildren(...nodes);
}
