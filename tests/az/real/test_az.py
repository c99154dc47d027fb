"""`aks-triage az` with the real azure-cli, against the mock. `.ci/az` runs it, in a network with no way out.

With RECORD=1 it also renews the replies that the stand-in az of `cargo test` gives.
"""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

import cluster
from mock import Mock, error

assert [name for _, name in socket.if_nameindex()] == ["lo"], "run .ci/az, which makes a network with no way out"

SHOP = "aks-triage az -g prod -n shop"


def setUpModule():
    global mock, home
    home = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    os.chdir(home)
    succeed("openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -addext subjectAltName=IP:127.0.0.1 -keyout mock.pem -out ca.pem")
    succeed("cat ca.pem >> mock.pem")
    mock = Mock(home / "mock.pem")
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("AZURE_")]:
        del os.environ[name]
    os.environ.update(AZURE_CONFIG_DIR=str(home / "azure"), REQUESTS_CA_BUNDLE=str(home / "ca.pem"))
    os.environ["AZURE_CORE_COLLECT_TELEMETRY"] = "false"
    (home / "azure").mkdir()
    (home / "azure/config").write_text("[cloud]\nname = Mock\n[core]\ninstance_discovery = false\nsurvey_message = false\n")
    endpoints = {"resource_manager": "", "management": "", "active_directory": "adfs", "active_directory_resource_id": ""}
    lines = [f"endpoint_{name} = {mock.url}/{path}\n" for name, path in endpoints.items()]
    (home / "azure/clouds.config").write_text("[Mock]\nprofile = latest\n" + "".join(lines))
    shutil.copytree(home / "azure", home / "logged-out")
    succeed("az login --service-principal --username tester --password made-up --tenant adfs")


def run(command):
    return subprocess.run(command, shell=True, text=True, capture_output=True, timeout=300)


def succeed(command):
    result = run(command)
    assert result.returncode == 0, result.stderr
    return result.stdout


def groups(report):
    return [(group["category"], group["inputs"]) for group in report["groups"]]


def inputs(pool, *numbers):
    return [f"{pool}/{cluster.host(pool, number)}" for number in numbers]


class RealAz(unittest.TestCase):
    def setUp(self):
        mock.requests.clear()
        mock.faults.clear()

    def report(self, command):
        result = run(f"{command} --format json")
        self.assertEqual(result.returncode, 1, result.stderr + result.stdout)
        return json.loads(result.stdout)

    def refuses(self, command, words):
        result = run(command)
        self.assertEqual((result.returncode, result.stdout, result.stderr.count("\n")), (2, "", 1), result.stderr)
        self.assertIn(words, result.stderr)

    def test_one_command_gives_the_two_groups_and_only_reads(self):
        report = self.report(f"{SHOP} --save shop")
        self.assertEqual(groups(report), [("dns", inputs("web", 36, 37, 38)), ("egress", inputs("jobs", 4))])
        self.assertEqual((report["totals"]["nodes"], report["errors"]), (9, []))
        fixes = [group["example"]["cause"]["fix"][0] for group in report["groups"]]
        self.assertIn("private DNS zone is made by AKS", fixes[0])
        self.assertIn("userDefinedRouting", fixes[1])
        self.assertEqual({method for method, _, _ in mock.requests}, {"GET"})

        mock.requests.clear()
        self.assertEqual(self.report("aks-triage batch shop"), report)
        self.assertEqual(mock.requests, [])
        self.assertEqual(run(f"grep -r -e {cluster.PROXY_PASSWORD} -e someone@ shop").returncode, 1)

    def test_run_command_and_the_printed_command_both_send_the_digest_script(self):
        report = self.report(f"{SHOP} --nodepool jobs --run-command --save jobs")
        self.assertEqual((groups(report), report["errors"]), ([("egress", inputs("jobs", 4))], []))
        self.assertIn("cluster-provision.log", json.dumps(report["groups"][0]["example"]["cause"]["evidence"]))
        self.assertEqual(self.report("aks-triage batch jobs"), report)

        self.assertIn("cluster-provision.log:412", run(report["nodes"][1]["logs"]["command"]).stdout)
        posts = [(path, json.loads(body)) for method, path, body in mock.requests if method != "GET"]
        self.assertEqual(len(posts), 2)
        for path, body in posts:
            self.assertRegex(path, "(?i)/aks-jobs-40318876-vmss/virtualmachines/4/runCommand$")
            self.assertEqual("\n".join(body["script"]).strip(), succeed("aks-triage ssh --print-script").strip())

    def test_a_pool_of_vms_and_a_refused_request(self):
        report = self.report("aks-triage az -g prod -n quota --subscription Shop")
        self.assertEqual(sorted(groups(report)), [("azure-platform", ["gpu/node-pool"]), ("egress", ["solo/aks-solo-40318876-vms1"])])

    def test_one_failed_call_loses_no_other(self):
        message = "The client 'tester' does not have authorization to perform action 'Microsoft.Insights/eventtypes/values/read' over scope '/'."
        mock.faults["/management/values"] = error(403, "AuthorizationFailed", message)
        mock.faults["jobs-40318876-vmss/virtualMachines"] = error(429, "OperationNotAllowed", "The server rejected the request because too many requests have been received for this subscription.")
        report = self.report(SHOP)
        self.assertEqual(groups(report), [("dns", inputs("web", 37, 38))])
        reasons = " ".join(row["error"] for row in report["errors"])
        self.assertIn("lacks the permission Microsoft.Insights/eventtypes/values/read", reasons)
        self.assertIn("throttling az vmss list-instances", reasons)

    def test_each_refusal_is_one_sentence(self):
        self.refuses(f"AZURE_CONFIG_DIR=logged-out {SHOP}", "run az login")
        self.refuses("aks-triage az -g prod -n typo", "did not find typo")
        self.refuses("aks-triage az -g typo -n shop", "the resource group typo is not")
        self.refuses(f"{SHOP} --subscription typo", "az account list")
        message = "The client 'tester' does not have authorization to perform action 'Microsoft.ContainerService/managedClusters/read' over scope '/'."
        mock.faults["/shop"] = error(403, "AuthorizationFailed", message)
        self.refuses(SHOP, "lacks the permission Microsoft.ContainerService/managedClusters/read")
        mock.faults["/shop"] = error(429, "SubscriptionRequestsThrottled", "Number of 'read' requests for subscription exceeded.")
        self.refuses(SHOP, "Azure is throttling")

    @unittest.skipUnless(os.environ.get("RECORD"), "RECORD=1 renews the stand-in's replies")
    def test_record(self):
        group = cluster.node_group("shop")
        calls = {"aks-show": "aks show -g prod -n shop", "vmss-list": f"vmss list -g {group}"}
        calls[f"log-{group}"] = f"monitor activity-log list -g {group} --status Failed"
        for name in map(cluster.scale_set_name, cluster.SHOP):
            calls[name] = f"vmss list-instances -g {group} -n {name} --expand instanceView"
        for name, call in calls.items():
            reply = json.loads(succeed(f"az {call}"), object_hook=lambda it: {key: it[key] for key in it if it[key] is not None})
            (Path(__file__).parent.parent / f"replies/{name}.json").write_text(json.dumps(reply, indent=1) + "\n")
