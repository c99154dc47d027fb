"""A mock of Resource Manager and its token service, over HTTPS on loopback."""

import json
import re
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import cluster

Reply = tuple[int, Any]

PAGE = 2
TENANT = "0b7d2c55-91e3-4a08-b6f4-7c3a5d19e842"
DIGEST = """aks-triage digest, version 1
== var/log/azure/cluster-provision.log
411|+ timeout 60 curl -fsSL https://packages.aks.azure.com/cni/plugins.tgz -o /opt/cni/downloads/plugins.tgz
412|curl: (7) Failed to connect to packages.aks.azure.com port 443 after 3 ms: No route to host
413|+ exit 41
"""


def error(status: int, code: str, message: str) -> Reply:
    return status, {"error": {"code": code, "message": message}}


class Mock(ThreadingHTTPServer):
    def __init__(self, certificate: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self.server_port}"
        # Each request to Resource Manager: its method, path and body.
        self.requests: list[tuple[str, str, bytes]] = []
        # The reply for any path that ends in the key.
        self.faults: dict[str, Reply] = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: Mock

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if url.path.startswith("/adfs"):
            status, reply = self.login(url.path)
        else:
            self.server.requests.append((self.command, url.path, body))
            query = {name: values[0] for name, values in parse_qs(url.query).items()}
            faults = [reply for end, reply in self.server.faults.items() if url.path.endswith(end)]
            status, reply = faults[0] if faults else self.manage(url.path, query)
        text = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.send_header("Retry-After", "1" if status == 429 else "0")
        if status == 202:
            self.send_header("Location", f"{self.server.url}/operations/1")
        self.end_headers()
        self.wfile.write(text)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def login(self, path: str) -> Reply:
        if path.endswith("openid-configuration"):
            base = f"{self.server.url}/adfs"
            return 200, {"issuer": base, "authorization_endpoint": f"{base}/authorize", "token_endpoint": f"{base}/token"}
        return 200, {"access_token": "made-up", "token_type": "Bearer", "expires_in": 3600}

    def page(self, items: list[cluster.Json], query: dict[str, str]) -> Reply:
        start = int(query.get("$skiptoken", 0))
        more = f"{self.server.url}{self.path.split('&$skiptoken')[0]}&$skiptoken={start + PAGE}"
        return 200, {"value": items[start : start + PAGE], "nextLink": more if start + PAGE < len(items) else None}

    def manage(self, path: str, query: dict[str, str]) -> Reply:
        with_views = query.get("$expand") == "instanceView"
        if path == "/subscriptions":
            identity = {"id": f"/subscriptions/{cluster.SUBSCRIPTION}", "subscriptionId": cluster.SUBSCRIPTION}
            return 200, {"value": [{**identity, "tenantId": TENANT, "displayName": "Shop", "state": "Enabled"}]}
        if found := re.search(r"/resourceGroups/(.+)/providers/.*/managedClusters/(\w+)$", path):
            group, name = found.groups()
            if group != "prod":
                return error(404, "ResourceGroupNotFound", f"Resource group '{group}' could not be found.")
            if name not in ("shop", "quota"):
                resource = f"Microsoft.ContainerService/managedClusters/{name}"
                return error(404, "ResourceNotFound", f"The Resource '{resource}' under resource group 'prod' was not found.")
            return 200, cluster.managed_cluster(name)
        if found := re.search(r"/MC_prod_(\w+)_westeurope/.*/virtualMachineScaleSets$", path):
            return self.page(cluster.scale_sets(found[1]), query)
        if found := re.search(r"/aks-(\w+)-\d+-vmss/virtualMachines$", path):
            return self.page(cluster.instances(found[1], with_views), query)
        if path.endswith("Compute/virtualMachines"):
            return self.page([cluster.vm(number, False) for number in (0, 1)], query)
        if found := re.search(r"-vms(\d)$", path):
            return 200, cluster.vm(int(found[1]), with_views)
        if path.endswith("/eventtypes/management/values") and (found := re.search(r"resourceGroupName eq '(.+?)'", query["$filter"])):
            return self.page(cluster.events(found[1]), query)
        if path.endswith("/runCommand") and self.command == "POST":
            return 202, {}
        if path == "/operations/1":
            return 200, cluster.run_command_result(DIGEST)
        return error(400, "NotMocked", f"The mock has no {self.command} {path}")
