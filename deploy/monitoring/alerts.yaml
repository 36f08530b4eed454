# Prometheus rules for the servers of the job "earmark". alerts_test.yaml tests each.
groups:
  - name: earmark
    rules:
      - alert: EarmarkDown
        expr: absent(up{job="earmark"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No Earmark server answers.

      - alert: EarmarkReplicaDown
        expr: up{job="earmark"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: EarmarkFailing
        expr: >
          sum(rate(earmark_calls_total{code=~"UNAVAILABLE|INTERNAL|DATA_LOSS|UNKNOWN"}[5m]))
          > 0.01 * sum(rate(earmark_calls_total[5m]))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 1% of calls fail through no fault of the caller. Look at the store first.

      - alert: EarmarkOverloaded
        expr: >
          sum(rate(earmark_calls_total{reason="OVERLOADED"}[5m]))
          > 0.01 * sum(rate(earmark_calls_total[5m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of calls are turned away. Add replicas.

      - alert: EarmarkSlow
        expr: >
          histogram_quantile(0.99,
            sum by (le) (rate(earmark_call_seconds_bucket{method="Verify"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of verifications take more than a second.

      - alert: EarmarkInconclusive
        expr: >
          sum(rate(earmark_decisions_total{decision="INCONCLUSIVE"}[15m]))
          > 0.2 * sum(rate(earmark_decisions_total[15m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over a fifth of recordings cannot be judged. Look at how they are made.

      - alert: EarmarkLockouts
        expr: sum(rate(earmark_calls_total{reason="TOO_MANY_ATTEMPTS"}[10m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Attempts go on against locked speakers. The audit log says whose they are.

      - alert: EarmarkStrandedSpeakers
        expr: sum(rate(earmark_calls_total{reason="OTHER_EXTRACTOR"}[10m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Callers were enrolled under a model that is gone. Serve it again.

      # A series begins with its first failure, and increase() does not see that step.
      - alert: EarmarkReloadFailed
        expr: >
          earmark_reloads_total{outcome="failed"}
          unless earmark_reloads_total{outcome="failed"} == earmark_reloads_total offset 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused its new {{ $labels.part }}, and keeps the old."
