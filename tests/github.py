"""As much of GitHub's GraphQL API as `gh pr list`, `create` and `edit` use, on the loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOST = "github.localhost"
_REPOSITORY = {
    "id": "R_1",
    "name": "shop",
    "owner": {"login": "team"},
    "viewerPermission": "WRITE",
    "defaultBranchRef": {"name": "main"},
}


class GitHub(ThreadingHTTPServer):
    """`gh` speaks plain HTTP to this one host name, and reaches us as its proxy."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pull_requests = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    @property
    def environ(self):
        proxy = f"http://127.0.0.1:{self.server_port}"
        proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), proxy)
        own = {"GH_HOST": HOST, "GH_REPO": f"{HOST}/team/shop", "GH_TOKEN": "dummy"}
        quiet = {"GH_NO_UPDATE_NOTIFIER": "1", "GH_TELEMETRY": "0", "NO_PROXY": "", "no_proxy": ""}
        return proxies | own | quiet

    def answer(self, query, variables):
        given = variables.get("input", {})
        if "createPullRequest" in query:
            number = len(self.pull_requests) + 1
            made = {"id": f"PR_{number}", "number": number, "state": "OPEN"}
            self.pull_requests.append(
                made | given | {"url": f"http://{HOST}/team/shop/pull/{number}"}
            )
            return {"createPullRequest": {"pullRequest": self.pull_requests[-1]}}
        if "updatePullRequest" in query:
            (own,) = (one for one in self.pull_requests if one["id"] == given["pullRequestId"])
            own["body"] = given["body"]
            return {"updatePullRequest": {"__typename": "UpdatePullRequestPayload"}}
        if "pullRequests(" in query:
            head = variables.get("headBranch") or variables.get("headRefName")
            nodes = [one for one in self.pull_requests if one["headRefName"] == head]
            return {"repository": {"pullRequests": {"nodes": nodes, "totalCount": len(nodes)}}}
        if "query PullRequestProjectItems" in query:
            return {"repository": {"pullRequest": {"projectItems": {"nodes": []}}}}
        if "pullRequest(" in query:
            return {"repository": {"pullRequest": self.pull_requests[variables["pr_number"] - 1]}}
        return {"repository": _REPOSITORY} if "repository(" in query else {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        data = self.server.answer(request["query"], request.get("variables") or {})
        body = json.dumps({"data": data}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
