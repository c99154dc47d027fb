# Attaches a report when a deployment to AKS fails. See docs/pipelines.md.
trigger: none

pool:
  vmImage: ubuntu-24.04

variables:
  connection: my-service-connection
  resourceGroup: my-group
  cluster: my-cluster

steps:
  - task: AzureCLI@2
    displayName: Deploy
    inputs:
      azureSubscription: $(connection)
      scriptType: bash
      scriptLocation: inlineScript
      inlineScript: az aks nodepool scale -g "$RESOURCEGROUP" --cluster-name "$CLUSTER" -n web --node-count 5

  - task: AzureCLI@2
    displayName: Ask why it failed
    condition: failed()
    env:
      # Where you keep aks-triage-linux-x86_64.tar.gz, and its checksum.
      URL: $(AKS_TRIAGE_URL)
      SHA256: $(AKS_TRIAGE_SHA256)
    inputs:
      azureSubscription: $(connection)
      scriptType: bash
      scriptLocation: inlineScript
      workingDirectory: $(Agent.TempDirectory)
      inlineScript: |
        set -euo pipefail
        curl -fsSL "$URL" -o aks-triage.tar.gz
        echo "$SHA256  aks-triage.tar.gz" | sha256sum --check
        tar -xzf aks-triage.tar.gz aks-triage
        PATH=$PWD:$PATH
        aks-triage az -g "$RESOURCEGROUP" -n "$CLUSTER" --save replies --exit-zero --format html --output fleet.html
        aks-triage batch replies --exit-zero --format markdown --output aks-triage.md
        echo "##vso[task.uploadsummary]$PWD/aks-triage.md"

  # Only the report: the replies are unredacted.
  - publish: $(Agent.TempDirectory)/fleet.html
    artifact: aks-triage
    condition: failed()
