# Attaches a report when a deployment to AKS fails. See docs/pipelines.md.
name: Deploy

on: workflow_dispatch

permissions:
  contents: read
  id-token: write

jobs:
  deploy:
    runs-on: ubuntu-24.04
    env:
      GROUP: my-group
      CLUSTER: my-cluster
    steps:
      - uses: azure/login@v2
        with:
          client-id: ${{ secrets.AZURE_CLIENT_ID }}
          tenant-id: ${{ secrets.AZURE_TENANT_ID }}
          subscription-id: ${{ secrets.AZURE_SUBSCRIPTION_ID }}

      - name: Deploy
        id: deploy
        run: az aks nodepool scale -g "$GROUP" --cluster-name "$CLUSTER" -n web --node-count 5

      - name: Ask why it failed
        if: failure() && steps.deploy.outcome == 'failure'
        env:
          # Where you keep aks-triage-linux-x86_64.tar.gz, and its checksum.
          URL: ${{ vars.AKS_TRIAGE_URL }}
          SHA256: ${{ vars.AKS_TRIAGE_SHA256 }}
        working-directory: ${{ runner.temp }}
        run: |
          curl -fsSL "$URL" -o aks-triage.tar.gz
          echo "$SHA256  aks-triage.tar.gz" | sha256sum --check
          tar -xzf aks-triage.tar.gz aks-triage
          PATH=$PWD:$PATH
          aks-triage az -g "$GROUP" -n "$CLUSTER" --save replies --exit-zero --format html --output fleet.html
          aks-triage batch replies --exit-zero --format markdown >> "$GITHUB_STEP_SUMMARY"

      # Only the report: the replies are unredacted.
      - uses: actions/upload-artifact@v4
        if: failure() && steps.deploy.outcome == 'failure'
        with:
          name: aks-triage
          path: ${{ runner.temp }}/fleet.html
