# Diagnoses a volume of bundles in 8 shards. Set the image and the two claims; see docs/folder.md.
apiVersion: batch/v1
kind: Job
metadata:
  name: aks-triage
spec:
  completionMode: Indexed
  completions: 8 # the N of --shard below
  parallelism: 8
  backoffLimit: 8
  podFailurePolicy:
    rules:
      # With --exit-zero, 2 means a wrong path or flag, or a full disk. A retry would not help.
      - action: FailJob
        onExitCodes:
          operator: In
          values: [2]
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: batch
          image: registry.example/aks-triage:0.1.0
          # The image has no shell. Kubernetes sets this variable and expands it.
          args:
            - batch
            - /bundles
            - --shard=$(JOB_COMPLETION_INDEX)/8
            - --format=jsonl
            - --output=/reports/shard-$(JOB_COMPLETION_INDEX).jsonl
            - --jobs=2
            - --exit-zero
          resources:
            requests:
              cpu: "2"
              memory: 256Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: bundles
              mountPath: /bundles
              readOnly: true
            - name: reports
              mountPath: /reports
      volumes:
        - name: bundles
          persistentVolumeClaim:
            claimName: bundles # ReadOnlyMany or ReadWriteMany
            readOnly: true
        - name: reports
          persistentVolumeClaim:
            claimName: reports # ReadWriteMany
