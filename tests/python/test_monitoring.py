import json
import re
import signal
import urllib.request

import earmark
from harness import JUNE, RATE, ROOT, Server, in_hiss, speech, wait_for


def test_the_dashboard_and_alerts_name_only_metrics_that_exist(tmp_path):
    with Server(tmp_path, "--metrics-listen", "127.0.0.1:0") as server:
        client = earmark.Client(server.address)
        client.compare((speech(JUNE, 10), RATE), (in_hiss(speech(JUNE, 10)), RATE))
        server.process.send_signal(signal.SIGHUP)
        wait_for(lambda: any(line.get("part") for line in server.log()))
        (address,) = (line["metrics"] for line in server.log() if "metrics" in line)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        page = opener.open(f"http://{address}/metrics").read().decode()

    folder = ROOT / "deploy/monitoring"
    panels = json.loads((folder / "dashboard.json").read_text())["panels"]
    queries = f"{panels} {(folder / 'alerts.yaml').read_text()}"
    assert set(re.findall(r"earmark_\w+", queries)) <= set(re.findall(r"earmark_\w+", page))
    assert 'decision="ACCEPT"' in page or 'decision="REJECT"' in page
