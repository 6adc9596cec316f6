"""A library API that serves every route in its spec except /authors. Usage: server.py PORT"""

import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ROUTES = {r"/books": ["GET", "POST"], r"/books/\d+": ["GET"]}


class Library(BaseHTTPRequestHandler):
    def answer(self) -> None:
        methods = next((it for path, it in ROUTES.items() if re.fullmatch(path, self.path)), None)
        if methods is None:
            self.send_error(404)
            return
        self.send_response(200 if self.command in [*methods, "OPTIONS"] else 405)
        self.send_header("Allow", ", ".join(methods))
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_GET = do_POST = do_OPTIONS = answer


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Library).serve_forever()
