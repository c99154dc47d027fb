"""The mock's clusters. Each reply is built from Azure's SDK models, so it has Resource Manager's own shape.

shop   three pools. In web, two instances cannot resolve the API server, and a third was deleted for the same
       fault. In jobs, one has no route to the mirror.
quota  a pool of VMs with one failure, and a pool that Azure refused to make.
"""

import json
from datetime import datetime, timezone
from typing import Any

from azure.mgmt.compute import models as compute
from azure.mgmt.containerservice import models as aks
from azure.mgmt.monitor import models as monitor

Json = dict[str, Any]

SUBSCRIPTION = "5f0c3a1e-7b42-4d6a-9c18-2e8d41b7a690"
GROUPS = f"/subscriptions/{SUBSCRIPTION}/resourceGroups"
TIME = datetime(2025, 3, 4, 3, 10, tzinfo=timezone.utc)
API = "shop-4f2a.privatelink.westeurope.azmk8s.io"
PROXY_PASSWORD = "Tr0ub4dor-proxy"

NO_NAME = (52, f"+ nslookup {API}\nServer:\t\t10.1.0.4\n** server can't find {API}: NXDOMAIN\n+ VALIDATION_ERR=52")
NO_ROUTE = (
    41,
    "+ timeout 60 curl -fsSL https://packages.aks.azure.com/cni/plugins.tgz -o /opt/cni/downloads/plugins.tgz\n"
    "curl: (7) Failed to connect to packages.aks.azure.com port 443 after 3 ms: No route to host",
)
QUOTA = {
    "code": "OperationNotAllowed",
    "message": "Operation could not be completed as it results in exceeding approved standardNCSv3Family Cores "
    "quota. Additional details - Deployment Model: Resource Manager, Location: westeurope, Current Limit: 0, "
    "Current Usage: 0, Additional Required: 6, (Minimum) New Limit Required: 6.",
}

# The instances of each pool, by number, with how their provisioning failed.
SHOP = {"system": {0: None, 1: None, 2: None}, "web": {0: None, 37: NO_NAME, 38: NO_NAME}, "jobs": {0: None, 4: NO_ROUTE}}


def model(kind: Any, **fields: Any) -> Any:
    """An SDK model with these fields, read-only ones included. A field that it lacks is an error."""
    value = kind.__new__(kind)
    value.__dict__.update(dict.fromkeys(kind._attribute_map), additional_properties={})
    for name, field in fields.items():
        assert name in kind._attribute_map, (kind, name)
        setattr(value, name, field)
    return value


def wire(value: Any) -> Json:
    return value.serialize(keep_readonly=True)


def node_group(cluster: str) -> str:
    return f"MC_prod_{cluster}_westeurope"


def compute_id(cluster: str, path: str) -> str:
    return f"{GROUPS}/{node_group(cluster)}/providers/Microsoft.Compute/{path}"


def scale_set_name(pool: str) -> str:
    return f"aks-{pool}-40318876-vmss"


def host(pool: str, number: int) -> str:
    digits = "0123456789abcdefghijklmnopqrstuvwxyz"
    return scale_set_name(pool) + "0000" + digits[number // 36] + digits[number % 36]


def managed_cluster(name: str) -> Json:
    def pool(name: str, state: str, kind: str = "VirtualMachineScaleSets") -> Any:
        profile = aks.ManagedClusterAgentPoolProfile(name=name, os_type="Linux", type=kind)
        profile.provisioning_state = state
        return profile

    pools = {
        "shop": [pool("system", "Succeeded"), pool("web", "Failed"), pool("jobs", "Failed")],
        "quota": [pool("solo", "Failed", "VirtualMachines"), pool("gpu", "Failed")],
    }
    properties = aks.ManagedClusterProperties(
        node_resource_group=node_group(name),
        agent_pool_profiles=pools[name],
        network_profile=aks.ContainerServiceNetworkProfile(network_plugin="azure", outbound_type="userDefinedRouting"),
        api_server_access_profile=aks.ManagedClusterAPIServerAccessProfile(enable_private_cluster=True, private_dns_zone="system"),
        http_proxy_config=aks.ManagedClusterHTTPProxyConfig(https_proxy=f"http://nodes:{PROXY_PASSWORD}@10.1.0.9:3128/"),
    )
    properties.provisioning_state = "Failed"
    cluster = aks.ManagedCluster(location="westeurope", properties=properties)
    cluster.id, cluster.name = f"{GROUPS}/prod/providers/Microsoft.ContainerService/managedClusters/{name}", name
    return cluster.as_dict()


def scale_sets(cluster: str) -> list[Json]:
    def scale_set(pool: str) -> Json:
        name = scale_set_name(pool)
        identity = {"id": compute_id(cluster, f"virtualMachineScaleSets/{name}"), "name": name, "location": "westeurope"}
        return wire(model(compute.VirtualMachineScaleSet, **identity, tags={"aks-managed-poolName": pool}))

    return [scale_set(pool) for pool in SHOP if cluster == "shop"]


def script_output(name: str, failure: tuple[int, str] | None) -> str:
    code, trace = failure or (0, "+ echo Custom script finished.")
    trace += f"\n+ echo Tue Mar 4 03:10:00 UTC 2025,{name}, endcustomscript\n+ exit {code}"
    start = f"Enable failed: failed to execute command: command terminated with exit status={code}"
    status = json.dumps({"ExitCode": str(code), "Output": trace, "Error": "", "ExecDuration": "210"})
    return f"{start if failure else 'Enable succeeded: '}\n[stdout]\n{status}\n\n[stderr]\n"


def instance_view(kind: Any, name: str, failure: tuple[int, str] | None) -> Any:
    code, level = ("ProvisioningState/failed", "Error") if failure else ("ProvisioningState/succeeded", "Info")
    status = compute.InstanceViewStatus
    extension = [status(code=code, level=level, message=script_output(name, failure))]
    return model(
        kind,
        computer_name=name,
        extensions=[compute.VirtualMachineExtensionInstanceView(name="vmssCSE", statuses=extension)],
        statuses=[status(code=code, level=level, time=TIME), status(code="PowerState/running", level="Info")],
    )


def instances(pool: str, with_views: bool) -> list[Json]:
    def instance(number: int, failure: tuple[int, str] | None) -> Any:
        view = instance_view(compute.VirtualMachineScaleSetVMInstanceView, host(pool, number), failure)
        return model(
            compute.VirtualMachineScaleSetVM,
            id=compute_id("shop", f"virtualMachineScaleSets/{scale_set_name(pool)}/virtualMachines/{number}"),
            name=f"{scale_set_name(pool)}_{number}",
            location="westeurope",
            instance_id=str(number),
            provisioning_state="Failed" if failure else "Succeeded",
            instance_view=view if with_views else None,
        )

    return [wire(instance(number, failure)) for number, failure in SHOP[pool].items()]


def vm(number: int, with_view: bool) -> Json:
    name, failure = f"aks-solo-40318876-vms{number}", NO_ROUTE if number else None
    machine = model(
        compute.VirtualMachine,
        id=compute_id("quota", f"virtualMachines/{name}"),
        name=name,
        location="westeurope",
        provisioning_state="Failed" if failure else "Succeeded",
        instance_view=instance_view(compute.VirtualMachineInstanceView, name, failure) if with_view else None,
    )
    return wire(machine)


def events(group: str) -> list[Json]:
    def event(resource: str, operation: str, error: Json) -> Json:
        text = monitor.LocalizableString
        fields = {"resource_id": resource, "event_timestamp": TIME, "caller": "someone@example.com"}
        properties = {"statusMessage": json.dumps({"status": "Failed", "error": error})}
        named = {"operation_name": text(value=operation), "status": text(value="Failed")}
        return wire(model(monitor.EventData, **fields, **named, properties=properties))

    def detail(number: int) -> Json:
        message = "VM has reported a failure when processing extension 'vmssCSE'. Error message: '{}'."
        output = script_output(host("web", number), NO_NAME)
        return {"code": "VMExtensionProvisioningError", "target": str(number), "message": message.format(output)}

    web = compute_id("shop", f"virtualMachineScaleSets/{scale_set_name('web')}")
    write = "Microsoft.Compute/virtualMachineScaleSets/write"
    failure = {"code": "ResourceOperationFailure", "message": "The resource operation completed with terminal provisioning state 'Failed'."}
    pool = managed_cluster("quota")["id"] + "/agentPools/gpu"
    by_group = {
        node_group("shop"): [event(web, write, {**failure, "details": [detail(it) for it in numbers]}) for numbers in ([37, 38], [0], [36])],
        "prod": [event(pool, "Microsoft.ContainerService/managedClusters/agentPools/write", QUOTA)],
    }
    return by_group.get(group, [])


def run_command_result(printed: str) -> Json:
    message = f"Enable succeeded: \n[stdout]\n{printed}\n[stderr]\n"
    return wire(compute.RunCommandResult(value=[compute.InstanceViewStatus(code="ProvisioningState/succeeded", level="Info", message=message)]))
