"""Stands between perfq and a real server, to add TLS or to meddle with requests and answers."""

import http.client
import http.server
import ssl
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit


@contextmanager
def relay(url, meddle=lambda body, forward: forward(), certificate=None, headers=()):
    """Yields its URL. `meddle` returns the answer, or None to hang up; `forward` gets the server's,
    also to another query. `certificate` is the files of a certificate and its key. Each answer has
    `headers`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.status = 200
            answer = meddle(body, lambda query=body: self.forward(query))
            if answer is None:
                self.close_connection = True
                return
            self.send_response(self.status)
            self.send_header("Content-Length", str(len(answer)))
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(answer)

        def log_message(self, *arguments):
            pass

        def forward(self, body):
            server = http.client.HTTPConnection(urlsplit(url).netloc)
            server.request("POST", self.path, body,
                           {**self.headers, "Content-Length": len(body)})
            response = server.getresponse()
            self.status, answer = response.status, response.read()
            server.close()
            return answer

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http{'s' if certificate else ''}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
