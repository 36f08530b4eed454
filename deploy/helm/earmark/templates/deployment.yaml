apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "earmark.metadata" . | nindent 2 }}
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "earmark.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "earmark.selector" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      automountServiceAccountToken: false
      # Its variables for a Service named earmark would look like the server's own.
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "earmark.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      terminationGracePeriodSeconds: 40
      containers:
        - name: earmark
          image: "{{ required "image.repository is required" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          args:
            - --keys=/etc/earmark/keys.txt
            - --tls-cert=/etc/earmark/tls.crt
            - --tls-key=/etc/earmark/tls.key
            - --health-listen=0.0.0.0:50052
            - --metrics-listen=0.0.0.0:9464
            # Time for the pod to leave the Service's addresses before it stops listening.
            - --shutdown-delay-seconds=10
            - --max-connection-age-seconds={{ int .Values.maxConnectionAgeSeconds }}
            {{- range .Values.flags }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: EARMARK_STORE
              valueFrom:
                secretKeyRef: {name: {{ quote .Values.secrets.store }}, key: url}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9464}
          # Kubernetes' probes cannot use TLS, so they have a port of their own.
          startupProbe:
            grpc: {port: 50052}
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            grpc: {port: 50052}
            periodSeconds: 2
          livenessProbe:
            grpc: {port: 50052}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secrets, mountPath: /etc/earmark, readOnly: true}
      volumes:
        - name: secrets
          projected:
            defaultMode: 0440
            sources:
              - secret: {name: {{ quote .Values.secrets.tls }}}
              - secret: {name: {{ quote .Values.secrets.keys }}}
