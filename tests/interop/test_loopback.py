import json
import subprocess

SCRIPT = """
import { createServer } from "node:net";
const ways = [[], [0], ["0"], [0, "0.0.0.0"], [0, "::", 5], [0, undefined], [{ port: 0 }]];
const listen = (way) => new Promise((done) => {
  const server = createServer().listen(...way, () => { done(server.address().address); server.close(); });
});
console.log(JSON.stringify(await Promise.all(ways.map(listen))));
"""


def test_what_node_serves_stays_on_loopback(node_script, tmp_path):
    (script := tmp_path / "listen.mjs").write_text(SCRIPT)
    addresses = json.loads(subprocess.check_output(node_script(script), timeout=60))
    assert addresses == ["127.0.0.1"] * 7
