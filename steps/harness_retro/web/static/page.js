// Keeps an open tab current, and says so when it cannot.
const SECONDS = 15;
const refreshing = document.getElementById("refreshing");
const unreachable = document.getElementById("unreachable");
const AT_WORK = `It refreshes every ${SECONDS} seconds.`;

async function fetchPage() {
  // Not `location.href`, since `fetch` refuses an address that holds a password.
  const reply = await fetch(location.origin + location.pathname, { signal: AbortSignal.timeout(2 * SECONDS * 1000) });
  if (!reply.ok) return { fault: `The server refuses the page (${reply.status}). Reload it to see why.` };
  return { page: new DOMParser().parseFromString(await reply.text(), "text/html") };
}

function show(page) {
  // New text would drop the selection of someone who is copying an id.
  const isSelecting = !getSelection().isCollapsed;
  refreshing.textContent = isSelecting ? "It does not refresh while text is selected." : AT_WORK;
  if (isSelecting) return;
  document.getElementById("as-of").replaceWith(page.getElementById("as-of"));
  const [shown, fresh] = [document, page].map((it) => it.querySelector("main"));
  const opened = new Set([...shown.querySelectorAll("details[open]")].map((it) => it.id));
  for (const part of fresh.querySelectorAll("details")) part.open = opened.has(part.id);
  shown.replaceWith(fresh);
}

async function refresh() {
  if (document.hidden) return;
  const noAnswer = { fault: "The server does not answer. Check that harness-retro serve is running." };
  const { page, fault } = await fetchPage().catch(() => noAnswer);
  unreachable.hidden = !fault;
  unreachable.textContent = fault ? `What you see is out of date. ${fault}` : "";
  if (page) show(page);
}

refreshing.textContent = AT_WORK;
setInterval(refresh, SECONDS * 1000);
document.addEventListener("visibilitychange", refresh);
