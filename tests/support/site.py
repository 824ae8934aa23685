"""Pages of the test's own making, served on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PRELUDE = """<!doctype html><meta charset=utf-8><link rel=icon href="data:,"><script>
const mc = document.modelContext, lives = {}, seen = [];
const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));
const never = () => new Promise(() => {});
function tool(name, execute = input => input, more = {}, options = {}) {
  lives[name] = new AbortController();
  return mc.registerTool({name, description: 'About ' + name, execute, ...more}, {signal: lives[name].signal, ...options});
}
const drop = name => lives[name].abort();
async function call(name, input = {}, options) {
  return mc.executeTool((await mc.getTools()).find(t => t.name === name && t.window === window), input, options);
}
function iframe(src, attributes = {allow: 'tools *'}) {
  return document.documentElement.appendChild(Object.assign(document.createElement('iframe'), {src}, attributes));
}
</script>"""


class Site:
    """127.0.0.1, localhost and other.localhost reach the same server, and are three sites to Chromium."""

    def __init__(self, tls=None):
        self.routes = {}
        self.requests = []
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.requests.append(self.path)
                route = site.routes.get(self.path.partition("?")[0], (404, {}, "Not here"))
                status, headers, body = route(self) if callable(route) else route
                self.send_response(status)
                for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body.encode())

            do_POST = do_GET

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        self._scheme = "https" if tls else "http"
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
        self.port = self._server.server_port

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def url(self, path="/", host="127.0.0.1"):
        return f"{self._scheme}://{host}:{self.port}{path}"

    def page(self, script="", html="", *, path="/", host="127.0.0.1", headers=None):
        self.routes[path] = (200, headers or {}, f"{PRELUDE}<body>{html}\n<script>{script}</script>")
        return self.url(path, host)

    def raw(self, body, *, path="/", status=200, headers=None):
        self.routes[path] = (status, headers or {}, body)
        return self.url(path)
