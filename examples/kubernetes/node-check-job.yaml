# Checks one node: `gpudyno run`, then ten minutes of `gpudyno burn`. It waits until all of the
# node's GPUs are free, and completes only if both commands pass.
#
# Set the image, the node's name and the number of GPUs (in two places), then:
#   kubectl apply -f node-check-job.yaml && kubectl logs -f job/gpudyno-node-check
apiVersion: batch/v1
kind: Job
metadata:
  name: gpudyno-node-check
spec:
  # A second try could hide a fault that comes and goes.
  backoffLimit: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: gpudyno-node-check
    spec:
      restartPolicy: Never
      # Leave this out where NVIDIA's runtime is the default.
      runtimeClassName: nvidia
      nodeSelector:
        kubernetes.io/hostname: gpu-node-1
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
        # So that a cordoned node can be checked before it returns to service.
        - {key: node.kubernetes.io/unschedulable, operator: Exists, effect: NoSchedule}
      automountServiceAccountToken: false
      containers:
        - name: gpudyno
          image: registry.example.com/gpudyno:0.1.0
          command:
            - sh
            - -c
            - gpudyno run --expect "cards=$GPUS" && exec gpudyno burn --expect "cards=$GPUS" --for "$BURN"
          env:
            - {name: GPUS, value: "8"}
            - {name: BURN, value: 10m}
            # Or results and metrics would name the pod.
            - {name: GPUDYNO_HOST, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          # No limit on the CPU, which would slow the transfers that are measured.
          resources:
            limits:
              nvidia.com/gpu: 8
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
