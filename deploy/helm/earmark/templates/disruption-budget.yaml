apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "earmark.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "earmark.selector" . | nindent 6 }}
