# Runs `gpudyno health` every minute on each GPU node, beside its jobs. The log gets one line a
# check, the pod is not Ready while its node has a fault, and Prometheus can scrape port 9100.
# It drains nothing: for that, see ../hooks/node-problem-detector.json.
#
# Set the image and the number of GPUs, then:
#   kubectl apply -f health-daemonset.yaml
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: gpudyno-health
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: gpudyno-health
  # Or a faulty node, whose pod is not Ready, would hold up every update.
  updateStrategy:
    rollingUpdate: {maxUnavailable: 100%}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: gpudyno-health
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9100"
    spec:
      # Leave this out where NVIDIA's runtime is the default.
      runtimeClassName: nvidia
      # NVIDIA's GPU Operator sets this label.
      nodeSelector:
        nvidia.com/gpu.present: "true"
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: health
          image: registry.example.com/gpudyno:0.1.0
          workingDir: /metrics
          # Status 1 is a fault. 3 is a check that could not be made, which only the metrics show.
          command:
            - sh
            - -c
            - |
              trap exit TERM
              while true; do
                gpudyno health --expect "cards=$GPUS" --brief --prometheus gpudyno.prom
                echo $? >status
                sleep 60 & wait $!
              done
          env:
            - {name: GPUS, value: "8"}
            # Or results and metrics would name the pod.
            - {name: GPUDYNO_HOST, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            # The runtime shows it every GPU. Asking for nvidia.com/gpu would take them from the jobs.
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
          readinessProbe:
            exec:
              command: [grep, -qx, "[03]", status]
          resources:
            requests: {cpu: 10m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: metrics, mountPath: /metrics}
        - name: exporter
          image: prom/node-exporter:v1.8.2
          args:
            - --collector.disable-defaults
            - --collector.textfile
            - --collector.textfile.directory=/metrics
          ports:
            - {name: metrics, containerPort: 9100}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: metrics, mountPath: /metrics, readOnly: true}
      volumes:
        - {name: metrics, emptyDir: {}}
