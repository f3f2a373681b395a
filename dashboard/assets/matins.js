// Keeps a page current without reloading it. The server renders everything, and all works without this.
//
//   form[method=post]    is sent in the background, unless it has data-leave
//   form[data-instant]   is sent as its fields change
//   form[data-clear]     is emptied once it has been sent
//   textarea[data-enter] sends its form on Enter
//   input[data-names=ID] lists its chosen files in that element
//   [data-preview=ID]    shows what is typed into it as Markdown, in that element
//   form[data-guard]     has the browser ask before what was typed into it is left behind
//   [data-still]         keeps the page as it is until one of its forms is sent
//   [data-poll]          has the page ask for itself every second
//   [data-follow]        keeps the page scrolled to its end

const POLL_MS = 1000;
const MINUTE_MS = 60_000;
const TYPING_MS = 60;

/** Counts what the owner has asked for, so that a slow answer never replaces a newer one. */
let latest = 0;
let sending = 0;
let refreshing = false;
let isStale = false;
let shownPath = location.pathname;

/** @param {Node} node */
const idOf = (node) => (node instanceof Element ? node.getAttribute("id") : null);

/** @param {Element} field */
function isChanged(field) {
  if (field instanceof HTMLSelectElement) return [...field.options].some((it, i) => i > 0 && it.selected !== it.defaultSelected);
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return false;
  if (field instanceof HTMLInputElement && /checkbox|radio/.test(field.type)) return field.checked !== field.defaultChecked;
  return field.value !== field.defaultValue;
}

/** Whether the owner would lose something if it were replaced. @param {HTMLFormElement} form */
const isInUse = (form) => form.querySelector(".error") !== null || [...form.elements].some(isChanged);

/**
 * Makes `old` like `next`, and leaves in place what is the same.
 * @param {Node} old @param {Node} next @param {HTMLFormElement | null} sent The form that led to `next`.
 */
function morph(old, next, sent) {
  if (!(old instanceof Element && next instanceof Element)) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return;
  }
  if (old instanceof HTMLFormElement && old !== sent && isInUse(old)) return;
  const keepsOpen = old instanceof HTMLDetailsElement && !(sent && (old.contains(sent) || next.hasAttribute("open")));
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (name === "open" && keepsOpen) continue;
    if (value === null) old.removeAttribute(name);
    else if (value !== old.getAttribute(name)) old.setAttribute(name, value);
  }
  const wanted = [...next.childNodes];
  const ids = new Set(wanted.map(idOf));
  for (const child of [...old.children]) if (idOf(child) && !ids.has(idOf(child))) child.remove();
  let place = old.firstChild;
  for (const child of wanted) {
    let match = place;
    while (idOf(child) && match && idOf(match) !== idOf(child)) match = match.nextSibling;
    if (match && match.nodeName === child.nodeName && idOf(match) === idOf(child)) {
      while (place && place !== match) place = takeOut(place);
      place = match.nextSibling;
      morph(match, child, sent);
    } else {
      old.insertBefore(child, place);
    }
  }
  while (place) place = takeOut(place);
}

/** @param {ChildNode} node @returns {ChildNode | null} The one after it. */
function takeOut(node) {
  const after = node.nextSibling;
  node.remove();
  return after;
}

/** @param {Document} page @param {HTMLFormElement | null} sent */
function show(page, sent) {
  const [main, next] = [document.querySelector("main"), page.querySelector("main")];
  if (!main || !next) return;
  const isAtEnd = innerHeight + scrollY >= document.documentElement.scrollHeight - 120;
  const focused = document.activeElement;
  const around = focused?.closest("section");
  const asked = main.querySelector("[autofocus]");
  morph(main, next, sent);
  document.title = page.title;
  const asking = main.querySelector("[autofocus]");
  if (sent && asking !== asked && asking instanceof HTMLElement) asking.focus();
  else if (focused && !focused.isConnected) (around?.isConnected && around.querySelector("button") || main).focus({ preventScroll: true });
  if (isAtEnd || sent?.hasAttribute("data-clear")) follow();
}

function follow() {
  if (document.querySelector("[data-follow]")) scrollTo(0, document.documentElement.scrollHeight);
}

/** @param {Response} response */
const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

/** @param {string} text */
function complain(text) {
  const receipt = Object.assign(document.createElement("div"), { className: "receipt failed", textContent: text });
  document.getElementById("receipts")?.replaceChildren(receipt);
}

async function refresh() {
  isStale = true;
  if (refreshing || sending > 0 || document.hidden || document.querySelector("[data-still]")) return;
  refreshing = true;
  try {
    while (isStale && sending === 0) {
      isStale = false;
      const asked = latest;
      const response = await fetch(location.href);
      const page = await parse(response);
      if (response.redirected && asked === latest) location.assign(response.url);
      else if (response.ok && asked === latest) show(page, null);
    }
  } catch {
    // The stream of changes notices when the daemon is back.
  } finally {
    refreshing = false;
  }
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} button */
async function send(form, button) {
  const fields = new FormData(form, button);
  const plain = new URLSearchParams([...fields].map(([name, value]) => [name, String(value)]));
  // A field named "action" or "method" would hide the form's property.
  const address = new URL(button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", location.href);
  const isPost = form.getAttribute("method") === "post";
  if (!isPost) address.search = plain.toString();
  const [asked, body] = [++latest, form.hasAttribute("enctype") ? fields : plain];
  sending += 1;
  if (isPost) form.setAttribute("aria-busy", "true");
  try {
    const response = await fetch(address, isPost ? { method: "POST", body } : {});
    const [page, arrived] = [await parse(response), new URL(response.url)];
    const receipts = page.getElementById("receipts");
    if (!receipts) return complain(response.status === 401 ? "You are signed out. Run `matins open`." : `That did not work (${response.status}).`);
    if (asked !== latest && !isPost) return;
    arrived.searchParams.delete("said");
    const hasMoved = response.ok && arrived.pathname !== location.pathname;
    if (hasMoved) history.pushState(null, "", arrived);
    else if (response.ok) history.replaceState(null, "", arrived);
    if (isPost) document.getElementById("receipts")?.replaceChildren(...receipts.childNodes);
    if (hasMoved) return arrive(page);
    const typed = new Map([...new FormData(form)]);
    show(page, form);
    if (isPost) settle(form, [...fields].every(([name, value]) => typeof value !== "string" || (typed.get(name) ?? value) === value));
  } catch {
    complain("Matins is not running. Start it with `matins start`.");
  } finally {
    form.removeAttribute("aria-busy");
    sending -= 1;
    if (isStale) void refresh();
  }
}

/** After a form was sent. @param {HTMLFormElement} form @param {boolean} isUntouched Nothing was typed since. */
function settle(form, isUntouched) {
  const atFault = form.querySelector("[aria-invalid=true], .error[tabindex]");
  if (atFault instanceof HTMLElement) atFault.focus();
  if (form.querySelector(".error") || !(isUntouched || form.hasAttribute("data-clear"))) return;
  form.reset();
}

/** @param {Document} page */
function arrive(page) {
  const receipts = document.getElementById("receipts");
  if (receipts) page.getElementById("receipts")?.replaceWith(receipts);
  [document.title, shownPath] = [page.title, location.pathname];
  document.body.replaceWith(page.body);
  scrollTo(0, 0);
  follow();
  const first = document.querySelector("[autofocus]") ?? document.querySelector("main");
  if (first instanceof HTMLElement) first.focus({ preventScroll: true });
}

addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || !form.matches("[method=post]:not([data-leave]), [data-instant]")) return;
  event.preventDefault();
  if (!form.hasAttribute("aria-busy")) void send(form, event.submitter);
});

let typing = 0;
addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement && target.dataset.names) {
    const names = [...(target.files ?? [])].map((file) => file.name).join(", ");
    const list = document.getElementById(target.dataset.names);
    if (list instanceof HTMLOutputElement) list.value = names;
  }
  const form = target instanceof Element ? target.closest("form[data-instant]") : null;
  if (!(form instanceof HTMLFormElement)) return;
  clearTimeout(typing);
  typing = setTimeout(() => void send(form, null), TYPING_MS);
});

let previews = Promise.resolve();

/** One at a time, and only of the latest text. @param {HTMLTextAreaElement} field @param {string} text */
async function preview(field, text) {
  if (field.value !== text) return;
  const body = new URLSearchParams({ file: String(new FormData(field.form ?? undefined).get("file")), text });
  const response = await fetch("/preview", { method: "POST", body });
  const [old, next] = [document.getElementById(field.dataset.preview ?? "")?.firstChild, (await parse(response)).body.firstChild];
  if (response.ok && old && next) morph(old, next, null);
}

addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLTextAreaElement && target.dataset.preview)) return;
  const text = target.value;
  // Saving says so if the daemon is gone.
  previews = previews.then(() => preview(target, text)).catch(() => {});
});

addEventListener("beforeunload", (event) => {
  if ([...document.forms].some((form) => form.hasAttribute("data-guard") && isInUse(form))) event.preventDefault();
});

/** @param {EventTarget | null} except */
function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (except instanceof Node && menu.contains(except)) continue;
    menu.removeAttribute("open");
    if (!except) menu.querySelector("summary")?.focus();
  }
}

addEventListener("click", ({ target }) => closeMenus(target));
addEventListener("keydown", (event) => {
  const field = event.target;
  if (event.key === "Escape") closeMenus(null);
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  if (!(field instanceof HTMLTextAreaElement && field.hasAttribute("data-enter"))) return;
  event.preventDefault();
  field.form?.requestSubmit();
});

/** @type {EventSource | undefined} */
let changes;

/** A browser has six connections to a host, so only a page that is seen holds one. */
function listen() {
  changes?.close();
  if (document.hidden) return;
  changes = new EventSource("/live");
  changes.onmessage = () => void refresh();
}

document.addEventListener("visibilitychange", listen);
addEventListener("pagehide", () => changes?.close());
addEventListener("pageshow", ({ persisted }) => persisted && listen());
addEventListener("popstate", () => shownPath !== location.pathname && location.reload());
setInterval(() => document.querySelector("[data-poll]") && refresh(), POLL_MS);
setInterval(refresh, MINUTE_MS);
listen();
if (!location.hash) follow();
