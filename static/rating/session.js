// From one clip to the next. The page moves on only once the server has stored what it was sent.

import * as api from "./api.js";
import { openDialog } from "./dialogs.js";
import { showFeedback } from "./feedback.js";
import { dismiss, explain, mention, warn } from "./notices.js";
import { byId, settings, text } from "./page.js";
import { player } from "./player.js";
import { preload } from "./preloading.js";
import { listRecent } from "./recent.js";
import { sheet } from "./sheet.js";
import { showBanner, showStanding } from "./standing.js";
import { dropDraft } from "./storage.js";
import { clip, closeClip, hasHeardEnough, isCorrection, keepDraft, openClip, showWorkspace } from "./workspace.js";

const RETRY_MS = 2000;
let isBusy = false;
let retryTimer = 0;

export const isAnswering = () => clip !== null && !isBusy;

export function stopRetrying() {
  clearTimeout(retryTimer);
}

/** Runs one request at a time, and again while the server cannot be reached. */
async function attempt(work, retry = () => attempt(work), whenUnreachable = undefined) {
  if (isBusy) return;
  stopRetrying();
  isBusy = true;
  byId("workspace").setAttribute("aria-busy", true);
  try {
    await work();
  } catch (error) {
    if (!(error instanceof api.ApiError)) throw error;
    if (!clip) showWorkspace(false);
    explain(error, retry, clip ? whenUnreachable : undefined);
    if (error.isTemporary) retryTimer = setTimeout(retry, RETRY_MS);
  } finally {
    isBusy = false;
    byId("workspace").removeAttribute("aria-busy");
  }
}

export function start() {
  return attempt(() => moveOn());
}

/** `conflict` is the server's reason for not taking the last clip's answers; `given` came with their receipt. */
async function moveOn(conflict = null, given = null) {
  closeClip();
  if (settings.reviewOnly) {
    showBanner("");
    showWorkspace(false);
    listRecent(await api.recent(), beginCorrection);
    dismiss("request");
  } else {
    const next = given ?? (await api.next().catch(nullOnConflict));
    if (!next) return leave(conflict);
    showStanding(next.progress);
    openClip(next);
    if (next.progress.stage === "rating") preloadAfter(next.id);
  }
  if (conflict) warn("conflict", conflict);
}

// Choosing a clip is the server's slowest step, so it has a request that nobody waits for.
async function preloadAfter(id) {
  // A failure costs only the head start, and the next submit will meet its cause and explain it.
  const reserved = await api.reserve().catch(() => null);
  if (reserved?.id === id && clip?.id === id) preload(reserved.upcoming);
}

function nullOnConflict(error) {
  if (error.status !== 409) throw error;
  return null;
}

function leave(conflict) {
  const proceed = () => location.replace(settings.urls.step);
  if (!conflict) return proceed();
  showWorkspace(false);
  warn("request", conflict, { proceed });
}

/** Sends something that ends the open clip. A conflict ends it too, since no retry could succeed. */
async function finishClip(send) {
  const { id } = clip;
  let conflict = null;
  let receipt = null;
  try {
    receipt = await send(id);
  } catch (error) {
    if (error.status === 400) return showRefusal(error.body);
    if (error.status !== 409) throw error;
    conflict = error.body.detail;
  }
  closeClip();
  dropDraft(id);
  await moveOn(conflict, receipt?.next);
}

function showRefusal(fields) {
  const blamed = Object.keys(fields).map((key) => sheet.find(key)).filter(Boolean);
  dismiss("request");
  if (blamed.length) sheet.blame(blamed, text("notAccepted"));
  else warn("request", Object.values(fields).flat().join(" "));
}

// A retry may find that the clip was stored, and that only the next one is still to be fetched.
function endClipWith(send, retry = () => endClipWith(send)) {
  return attempt(() => finishClip(send), () => (clip ? retry() : start()), "notSent");
}

export function submit() {
  if (!isAnswering()) return;
  if (sheet.missing.length) return sheet.blame([sheet.missing[0]]);
  if (!hasHeardEnough()) return warn("playing", text(player.hasQuery ? "listenToBoth" : "listenFirst"));
  keepDraft();
  return endClipWith(isCorrection() ? sendCorrection : sendRating, submit);
}

async function sendRating(id) {
  player.pause();
  const receipt = await api.submit(id, sheet.answers, player.secondsHeard);
  dismiss();
  if (receipt.feedback) await showFeedback(receipt);
  return receipt;
}

async function sendCorrection(id) {
  await api.correct(id, sheet.answers);
  mention(text("corrected"));
}

export function skip() {
  if (isAnswering()) endClipWith((id) => api.skip(id).then(() => mention(text("skipped"))));
}

export function report(details) {
  if (isAnswering()) endClipWith((id) => api.report(id, details).then(() => mention(text("reported"))));
}

export function showRecent() {
  return attempt(async () => {
    listRecent(await api.recent(), beginCorrection);
    dismiss("request");
    openDialog("recent");
  });
}

function beginCorrection(rating) {
  byId("recent")?.close();
  keepDraft();
  showBanner(text("correcting"));
  openClip(rating);
}

export function cancelCorrection() {
  if (isAnswering()) endClipWith(() => dismiss());
}

/** Asking for the clip again also shows whether the login or the connection is the cause. */
export function reloadAudio() {
  keepDraft();
  if (isCorrection()) openClip(clip);
  else start();
}
