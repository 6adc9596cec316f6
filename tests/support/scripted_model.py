"""Runs Codex against a model that runs the given command and then only says "Done". Prints each request's input."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CALL = {
    "type": "function_call",
    "call_id": "call",
    "name": "exec_command",
    "arguments": json.dumps({"cmd": sys.argv[1]}),
}
DONE = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done"}]}
inputs = []


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        inputs.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"])
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in (
            {"type": "response.output_item.done", "item": CALL if len(inputs) == 1 else DONE},
            {"type": "response.completed", "response": {"id": f"reply{len(inputs)}"}},
        ):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())


server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
settings = Path.home() / ".codex/config.toml"
settings.parent.mkdir(parents=True, exist_ok=True)
settings.write_text(f"""
model = "scripted"
model_provider = "scripted"
model_providers.scripted = {{ name = "scripted", base_url = "http://127.0.0.1:{server.server_port}" }}
projects.{json.dumps(str(Path.cwd()))}.trust_level = "trusted"
""")
# The hook is the one that the test has just installed, and the model is the script above.
command = ["codex", "exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access", "Rename it."]
subprocess.run(command, stdout=sys.stderr, check=True, timeout=120)
print(json.dumps(inputs))
