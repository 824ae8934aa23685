"""Times Chrome DevTools' WebMCP panel (Application > WebMCP).

One headless Chromium shows the page. A second shows the DevTools frontend that the first one serves.
"""

import contextlib
import json
import socket
import time

from playwright.sync_api import sync_playwright

from tests.support.site import Site
from webmcp_inspector.browser.launch.find import installed_browsers

TIMEOUT_S = 120
FLAGS = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]

PAGE = """<!doctype html><title>peer</title><script>
const mc = document.modelContext;
const tool = i => ({
  name: 'tool_' + String(i).padStart(5, '0'),
  description: 'Measurement tool number ' + i,
  inputSchema: {type: 'object', required: ['q'],
    properties: {q: {type: 'string', description: 'Text'}, n: {type: 'integer'}}},
  execute: async input => ({ok: true, n: input.n}),
});
async function prepare(kind) {
  if (kind !== 'calls') return;
  await mc.registerTool(tool(0));
  window.only = (await mc.getTools())[0];
}
function start(kind, n) {
  const t0 = Date.now(), all = [];
  for (let i = 0; i < n; i++)
    all.push(kind === 'tools' ? mc.registerTool(tool(i)) : mc.executeTool(only, {q: 'x', n: i}));
  window.done = Promise.allSettled(all).then(r =>
    ({ms: Date.now() - t0, rejected: r.filter(x => x.status === 'rejected').length}));
  return t0;
}
</script>"""

# Runs in the frontend. It reports through the console, so that nothing here has to wait
# on a stalled main thread.
WATCH = """(view, [kind, n]) => {
  const tools = view.getElementsByClassName('tool-item');
  const summary = () => [...view.querySelector('.call-log').lastElementChild
    .querySelectorAll('.toolbar-text')].map(e => parseInt(e.textContent.replace(/,/g, '')));
  const full = kind === 'tools' ? () => tools.length >= n
    : () => { const s = summary(); return s[0] >= n && s[3] === 0; };
  let last = performance.now(), stall = 0, seen = false;
  const timer = setInterval(() => {
    const now = performance.now();
    if (now - last > stall) console.log('PEER' + JSON.stringify({stall: stall = now - last}));
    last = now;
    if (seen || !full()) return;
    seen = true;
    requestAnimationFrame(() => setTimeout(() => {
      const shown = Date.now();
      setTimeout(() => setTimeout(() => {
        clearInterval(timer);
        console.log('PEER' + JSON.stringify({shown}));
      }, 20), 500);
    }));
  }, 10);
}"""


@contextlib.contextmanager
def browser_pair(playwright):
    """Yield the inspected browser, the browser for the frontend, and the debugging port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    debugging = [
        "--enable-features=WebMCPTesting,DevToolsWebMCPSupport",
        f"--remote-debugging-port={port}",
        f"--remote-allow-origins=http://127.0.0.1:{port}",
    ]
    launch, path = playwright.chromium.launch, installed_browsers()[0]
    with (
        launch(executable_path=path, args=FLAGS + debugging) as target,
        launch(executable_path=path, args=FLAGS) as viewer,
    ):
        yield target, viewer, port


def open_panel(page, viewer, port):
    """Open DevTools on `page` and click through to the WebMCP panel."""
    session = page.context.new_cdp_session(page)
    target_id = session.send("Target.getTargetInfo")["targetInfo"]["targetId"]
    session.detach()
    front = viewer.new_page(viewport={"width": 1500, "height": 950})
    # The remote frontend mirrors the page by default; docked DevTools does not.
    front.add_init_script("localStorage.setItem('screencast-enabled', 'false')")
    front.goto(
        f"http://127.0.0.1:{port}/devtools/inspector.html?ws=127.0.0.1:{port}/devtools/page/{target_id}&panel=resources"
    )
    front.get_by_role("treeitem", name="WebMCP").click()
    front.locator(".webmcp-view").wait_for()
    return front


def sample(kind, n):
    with Site() as site, sync_playwright() as playwright, browser_pair(playwright) as (target, viewer, port):
        page = target.new_page()
        page.goto(site.raw(PAGE))
        front = open_panel(page, viewer, port)
        page.evaluate("prepare", kind)
        front.wait_for_timeout(1500)  # Lets the frontend finish starting.
        state = {}
        front.on("console", lambda m: m.text[:4] == "PEER" and state.update(json.loads(m.text[4:])))
        front.locator(".webmcp-view").evaluate(WATCH, [kind, n])
        began = page.evaluate("a => start(...a)", [kind, n])
        while "shown" not in state and time.time() - began / 1000 < TIMEOUT_S:
            page.wait_for_timeout(100)
        return {"peer_ms": state.get("shown", time.time() * 1000) - began, "peer_stall_ms": state.get("stall", 0)}
