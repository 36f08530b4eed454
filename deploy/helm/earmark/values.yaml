image:
  # Required. Where you pushed the image that the Dockerfile builds.
  repository: ""
  # By default, the chart's appVersion.
  tag: ""
  pullSecrets: []

# Secrets that you make, so that none passes through Helm. After a change, restart the rollout.
secrets:
  # With tls.crt and tls.key, as cert-manager writes them.
  tls: earmark-tls
  # With keys.txt.
  keys: earmark-keys
  # With url, the postgresql:// URL of the store.
  store: earmark-store

# More flags of earmark-server, such as --max-audio-seconds=60.
flags: []

# The server has a worker for each core of its limit.
resources:
  requests: {cpu: 2, memory: 1Gi}
  limits: {cpu: 2, memory: 1Gi}

autoscaling:
  minReplicas: 2
  maxReplicas: 10
  cpuPercent: 60

# Clients connect anew this often, and so find new replicas.
maxConnectionAgeSeconds: 60

podAnnotations:
  prometheus.io/scrape: "true"
  prometheus.io/port: "9464"
nodeSelector: {}
tolerations: []
