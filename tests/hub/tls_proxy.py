"""A reverse proxy with a private certificate, which serves a hub under a path as Caddy or nginx would."""

import contextlib
import ssl
import subprocess
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PREFIX = "/loft"
REQUEST = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=hub -addext subjectAltName=IP:127.0.0.1"


class _Handler(BaseHTTPRequestHandler):
    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.heard.append(f"{self.path} {body.decode()}")
        try:
            with contextlib.closing(HTTPConnection("127.0.0.1", self.server.hub_port)) as hub:
                hub.request(self.command, self.path.removeprefix(PREFIX), body, dict(self.headers))
                answer = hub.getresponse()
                status, content = answer.status, answer.read()
        except OSError:
            status, content = 502, b"<html>Bad Gateway</html>"
        with contextlib.suppress(OSError):  # the machine has given up
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = forward  # noqa: N815


@contextlib.contextmanager
def tls_proxy(hub):
    certificate, key = hub.home / "hub.pem", hub.home / "hub.key"
    subprocess.run([*REQUEST.split(), "-keyout", key, "-out", certificate], capture_output=True, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as proxy:
        proxy.socket = context.wrap_socket(proxy.socket, server_side=True)
        proxy.hub_port, proxy.certificate, proxy.heard = hub.api_port, certificate, []
        proxy.api_url = f"https://127.0.0.1:{proxy.server_port}{PREFIX}"
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        yield proxy
        proxy.shutdown()
