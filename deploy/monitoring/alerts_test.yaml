# In each case all is well for half an hour, and then it is not.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="earmark", instance="a"}', values: 1x30 0x30}
    alert_rule_test:
      - {alertname: EarmarkDown, eval_time: 29m}
      - alertname: EarmarkDown
        eval_time: 59m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No Earmark server answers.

  - interval: 1m
    input_series:
      - {series: 'up{job="earmark", instance="a"}', values: 1x30 0x30}
    alert_rule_test:
      - {alertname: EarmarkReplicaDown, eval_time: 29m}
      - alertname: EarmarkReplicaDown
        eval_time: 59m
        exp_alerts:
          - exp_labels: {severity: warning, job: earmark, instance: a}
            exp_annotations:
              summary: a does not answer.

  - interval: 1m
    input_series:
      - {series: 'earmark_calls_total{code="OK"}', values: 0+1000x60}
      - {series: 'earmark_calls_total{code="UNAVAILABLE"}', values: 0+1x30 30+100x30}
    alert_rule_test:
      - {alertname: EarmarkFailing, eval_time: 29m}
      - alertname: EarmarkFailing
        eval_time: 59m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Over 1% of calls fail through no fault of the caller. Look at the store first.

  - interval: 1m
    input_series:
      - {series: 'earmark_calls_total{code="OK"}', values: 0+1000x60}
      - {series: 'earmark_calls_total{reason="OVERLOADED"}', values: 0+1x30 30+100x30}
    alert_rule_test:
      - {alertname: EarmarkOverloaded, eval_time: 29m}
      - alertname: EarmarkOverloaded
        eval_time: 59m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over 1% of calls are turned away. Add replicas.

  - interval: 1m
    input_series:
      - {series: 'earmark_call_seconds_bucket{method="Verify", le="1"}', values: 0+100x30 3000x30}
      - {series: 'earmark_call_seconds_bucket{method="Verify", le="5"}', values: 0+100x60}
      - {series: 'earmark_call_seconds_bucket{method="Verify", le="+Inf"}', values: 0+100x60}
    alert_rule_test:
      - {alertname: EarmarkSlow, eval_time: 29m}
      - alertname: EarmarkSlow
        eval_time: 59m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over 1% of verifications take more than a second.

  - interval: 1m
    input_series:
      - {series: 'earmark_decisions_total{decision="ACCEPT"}', values: 0+100x60}
      - {series: 'earmark_decisions_total{decision="INCONCLUSIVE"}', values: 0+1x30 30+100x30}
    alert_rule_test:
      - {alertname: EarmarkInconclusive, eval_time: 29m}
      - alertname: EarmarkInconclusive
        eval_time: 59m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over a fifth of recordings cannot be judged. Look at how they are made.

  - interval: 1m
    input_series:
      - {series: 'earmark_calls_total{reason="TOO_MANY_ATTEMPTS"}', values: 0+1x30 30+100x30}
    alert_rule_test:
      - {alertname: EarmarkLockouts, eval_time: 29m}
      - alertname: EarmarkLockouts
        eval_time: 59m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Attempts go on against locked speakers. The audit log says whose they are.

  - interval: 1m
    input_series:
      - {series: 'earmark_calls_total{reason="OTHER_EXTRACTOR"}', values: 1x30 2+1x30}
    alert_rule_test:
      - {alertname: EarmarkStrandedSpeakers, eval_time: 29m}
      - alertname: EarmarkStrandedSpeakers
        eval_time: 59m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Callers were enrolled under a model that is gone. Serve it again.

  - interval: 1m
    input_series:
      - {series: 'earmark_reloads_total{instance="a", part="keys", outcome="failed"}', values: _x30 1x100}
    alert_rule_test:
      - {alertname: EarmarkReloadFailed, eval_time: 29m}
      - alertname: EarmarkReloadFailed
        eval_time: 59m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, part: keys, outcome: failed}
            exp_annotations:
              summary: a refused its new keys, and keeps the old.
      - {alertname: EarmarkReloadFailed, eval_time: 100m}
