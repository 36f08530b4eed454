global:
  scrape_interval: 15s
rule_files: [../monitoring/alerts.yaml]
scrape_configs:
  - job_name: earmark
    static_configs:
      - targets: ["earmark-1:9464", "earmark-2:9464"]
